#include <algorithm>

#include "base/ascii.h"
#include "entries/files/file_entry.h"
#include "formats/path.h"

namespace samovar {
namespace {

class DeleteFiles : public FileEntry {
  void declare(Declaration& o) override {
    declare_list(
        o, {{"name", "File or folder", "It need not exist."},
            {"filemask", "Wildcard", "A regular expression for the names to delete in a folder; empty for all."}});
    o("include_subfolders", subfolders_, "Include subfolders",
      "Delete in the folders inside too, but not through links.");
  }

  void run(Result& result) override {
    // Taking a missing wildcard for an empty one would delete everything.
    if (takes_rows() && std::ranges::any_of(result.rows, [](const Batch& rows) { return rows.schema().size() < 2; })) {
      throw Error(
          "the result rows need two fields, a name and a wildcard; Kettle would have deleted nothing and gone on");
    }
    for (const Line& line : lines(result)) {
      if (!ascii::trimmed(line[0]).empty()) attempt([&] { remove(local_path(line[0]), Wildcard(line[1])); });
    }
    conclude(result);
  }

  void remove(const Path& path, const Wildcard& wildcard) {
    if (!files().status(path).is_folder()) return void(files().remove(path));
    for (const auto& [file, status] : contents(path, subfolders_, Links::Leave)) {
      if (status.is_file() && wildcard.matches_file(file)) files().remove(file);
    }
  }

  bool subfolders_ = false;
};

const RegisterEntry<DeleteFiles> kType({
    .id = "DELETE_FILES",
    .name = "Delete files",
    .category = "File management",
    .help = "Deletes files, or the matching files in folders. The folders stay.",
});

}  // namespace
}  // namespace samovar
