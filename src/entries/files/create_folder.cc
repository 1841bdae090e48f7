#include "entries/files/file_entry.h"
#include "formats/path.h"

namespace samovar {
namespace {

class CreateFolder : public FileEntry {
  void declare(Declaration& o) override {
    o("foldername", name_, "Folder name", "The folder to create.").names(Role::Path);
    o("fail_of_folder_exists", must_be_new_, "Fail if folder exists", "Otherwise that is a success.");
  }

  void run(Result& result) override {
    const Path path = local_path(name_);
    const bool exists = files().exists(path);
    if (!exists) files().create_folder(path);
    result.success = !exists || !must_be_new_;
    if (!result.success) context().log()(LogLevel::Error, "{} exists", path.string());
  }

  std::string name_;
  bool must_be_new_ = false;
};

const RegisterEntry<CreateFolder> kType({
    .id = "CREATE_FOLDER",
    .name = "Create a folder",
    .category = "File management",
    .help = "Creates a folder, with any missing parents.",
});

}  // namespace
}  // namespace samovar
