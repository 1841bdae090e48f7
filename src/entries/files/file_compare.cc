#include <array>

#include "engine/entry.h"
#include "formats/file_stage.h"
#include "formats/path.h"

namespace samovar {
namespace {

bool have_same_bytes(File first, File second) {
  std::array<char, 1 << 16> ours, theirs;
  while (true) {
    const std::string_view block(ours.data(), first.read(ours));
    if (block != std::string_view(theirs.data(), second.read(theirs))) return false;
    if (block.empty()) return true;
  }
}

class FileCompare : public Entry {
  void declare(Declaration& o) override {
    o("filename1", first_, "File name 1", "One file.").names(Role::Path);
    o("filename2", second_, "File name 2", "The other.").names(Role::Path);
    o("add_filename_result", adds_to_result_, "Add file names to result", "Hand both files to later entries.");
  }

  void run(Result& result) override {
    const auto first = local_path(first_), second = local_path(second_);
    result.success = have_same_bytes(context().files().open(first), context().files().open(second));
    if (!adds_to_result_) return;
    context().add_result_file(result, first);
    context().add_result_file(result, second);
  }

  std::string first_, second_;
  bool adds_to_result_ = false;
};

const RegisterEntry<FileCompare> kType({
    .id = "FILE_COMPARE",
    .name = "File compare",
    .category = "File management",
    .help = "Succeeds if two files hold the same bytes. A missing file is an error.",
});

}  // namespace
}  // namespace samovar
