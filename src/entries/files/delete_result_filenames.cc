#include "entries/files/file_entry.h"
#include "formats/path.h"

namespace samovar {
namespace {

class DeleteResultFilenames : public FileEntry {
  void declare(Declaration& o) override {
    o("specify_wildcard", has_wildcard_, "Limit action to", "Take only the names that the wildcards select.");
    o("wildcard", wildcard_, "Wildcard", "A regular expression for the names to take.").variables();
    o("wildcardexclude", exclusion_, "Exclude wildcard", "A regular expression for the names to leave.").variables();
    o.ignore("foldername", "Kettle saves it and never uses it.");
  }
  Effect effect() const override { return Effect::None; }

  void run(Result& result) override {
    const Wildcard wildcard(has_wildcard_ ? wildcard_ : "", has_wildcard_ ? exclusion_ : "");
    result.files.erase_if([&](const ResultFile& file) {
      return !has_wildcard_ || (files().exists(local_path(file.name)) && wildcard.matches_file(local_path(file.name)));
    });
    result.success = true;
  }

  bool has_wildcard_ = false;
  std::string wildcard_, exclusion_;
};

const RegisterEntry<DeleteResultFilenames> kType({
    .id = "DELETE_RESULT_FILENAMES",
    .name = "Delete filenames from result",
    .category = "File management",
    .help = "Takes files off the result's list. It deletes no file.",
});

}  // namespace
}  // namespace samovar
