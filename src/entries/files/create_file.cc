#include "entries/files/file_entry.h"
#include "formats/path.h"

namespace samovar {
namespace {

class CreateFile : public FileEntry {
  void declare(Declaration& o) override {
    o("filename", name_, "File name", "The file to create. One that exists is left as it is.").names(Role::Path);
    o("fail_if_file_exists", must_be_new_, "Fail if file exists", "Otherwise that is a success.");
    o("add_filename_result", adds_to_result_, "Add file name to result", "Hand the file to later entries.");
  }

  void run(Result& result) override {
    const Path path = local_path(name_);
    const bool exists = files().exists(path);
    if (!exists) {
      files().create_folder(path.parent_path());
      files().create(path);
    }
    if (adds_to_result_) add_to(result, path);
    result.success = !exists || !must_be_new_;
    if (!result.success) context().log()(LogLevel::Error, "{} exists", path.string());
  }

  std::string name_;
  bool must_be_new_ = false, adds_to_result_ = false;
};

const RegisterEntry<CreateFile> kType({
    .id = "CREATE_FILE",
    .name = "Create file",
    .category = "File management",
    .help = "Creates an empty file, with any missing folders.",
});

}  // namespace
}  // namespace samovar
