#include "engine/entry.h"
#include "formats/file_stage.h"
#include "formats/path.h"

namespace samovar {
namespace {

class FileExists : public Entry {
  void declare(Declaration& o) override { o("filename", name_, "File name", "The file or folder.").names(Role::Path); }
  void run(Result& result) override { result.success = context().files().exists(local_path(name_)); }

  std::string name_;
};

const RegisterEntry<FileExists> kType({
    .id = "FILE_EXISTS",
    .name = "File exists",
    .category = "Conditions",
    .help = "Succeeds if a file or folder exists.",
});

}  // namespace
}  // namespace samovar
