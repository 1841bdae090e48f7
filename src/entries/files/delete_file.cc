#include "entries/files/file_entry.h"
#include "formats/path.h"

namespace samovar {
namespace {

class DeleteFile : public FileEntry {
  void declare(Declaration& o) override {
    o("filename", name_, "File name", "The file to delete.").names(Role::Path);
    o("fail_if_file_not_exists", must_exist_, "Fail if file doesn't exist", "Otherwise that is a success.");
  }

  void run(Result& result) override {
    const Path path = local_path(name_);
    const FileStatus status = files().status(path);
    if (status.is_folder() && !status.is_link && !files().list(path).empty()) {
      throw Error("{} is a folder that is not empty; use Delete folders", path.string());
    }
    result.success = files().remove(path) || !must_exist_;
    if (!result.success) context().log()(LogLevel::Error, "there is no file {}", path.string());
  }

  std::string name_;
  bool must_exist_ = false;
};

const RegisterEntry<DeleteFile> kType({
    .id = "DELETE_FILE",
    .name = "Delete file",
    .category = "File management",
    .help = "Deletes one file, or an empty folder.",
});

}  // namespace
}  // namespace samovar
