#include <algorithm>

#include "engine/entry.h"
#include "formats/file_stage.h"
#include "formats/path.h"

namespace samovar {
namespace {

class FilesExist : public Entry {
  void declare(Declaration& o) override {
    const auto declare_name = [](Declaration& item, std::string& name) {
      item("name", name, "File or folder", "It must exist.").names(Role::Path);
    };
    o.list("fields/field", names_, declare_name, "Files and folders", "What to look for.");
    o.ignore("filename", "Kettle saves it and never uses it.");
  }

  void run(Result& result) override {
    const auto missing = std::ranges::count_if(
        names_, [&](const std::string& name) { return !context().files().exists(local_path(name)); });
    result.success = missing == 0;
    if (context().variables().is_on("KETTLE_COMPATIBILITY_SET_ERROR_ON_SPECIFIC_JOB_ENTRIES")) result.errors = missing;
  }

  std::vector<std::string> names_;
};

const RegisterEntry<FilesExist> kType({
    .id = "FILES_EXIST",
    .name = "Checks if files exist",
    .category = "Conditions",
    .help = "Succeeds if all of the files and folders exist.",
});

}  // namespace
}  // namespace samovar
