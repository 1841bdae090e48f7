#include <algorithm>

#include "entries/files/file_entry.h"
#include "formats/path.h"

namespace samovar {
namespace {

class FolderIsEmpty : public FileEntry {
  void declare(Declaration& o) override {
    o("foldername", name_, "Folder name", "The folder to look in.").names(Role::Path);
    o("include_subfolders", subfolders_, "Include subfolders", "Look in the folders inside too.");
    o("specify_wildcard", has_wildcard_, "Limit search to", "Count only files that match the wildcard.");
    o("wildcard", wildcard_, "Wildcard", "A regular expression for a whole name.").variables();
  }
  Effect effect() const override { return Effect::None; }

  void run(Result& result) override {
    const Wildcard wildcard(has_wildcard_ ? wildcard_ : "");
    const auto entries = contents(local_path(name_), subfolders_, Links::Follow);
    result.success = std::ranges::none_of(
        entries, [&](const FolderEntry& entry) { return entry.status.is_file() && wildcard.matches_file(entry.path); });
    if (result.success)
      result.lines.input = std::ranges::count_if(entries, &FileStatus::is_folder, &FolderEntry::status);
    if (context().variables().is_on("KETTLE_COMPATIBILITY_SET_ERROR_ON_SPECIFIC_JOB_ENTRIES")) result.errors = 1;
  }

  std::string name_, wildcard_;
  bool subfolders_ = false, has_wildcard_ = false;
};

const RegisterEntry<FolderIsEmpty> kType({
    .id = "FOLDER_IS_EMPTY",
    .name = "Check if a folder is empty",
    .category = "Conditions",
    .help = "Succeeds if a folder holds no file. A missing folder is an error.",
});

}  // namespace
}  // namespace samovar
