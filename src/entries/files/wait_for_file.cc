#include <algorithm>
#include <chrono>
#include <utility>

#include "engine/entry.h"
#include "formats/file_stage.h"
#include "formats/path.h"

namespace samovar {
namespace {

class WaitForFile : public Entry {
  void declare(Declaration& o) override {
    o("filename", name_, "File name", "The file to wait for.").names(Role::Path);
    o("maximum_timeout", timeout_, "Maximum timeout", "In seconds; 0 for none.");
    o("check_cycle_time", cycle_, "Check cycle time", "The seconds between looks.");
    o("success_on_timeout", succeeds_on_timeout_, "Success on timeout", "Otherwise running out of time is a failure.");
    o("file_size_check", checks_size_, "File size check", "Also wait until the size stays the same for a cycle.");
    o("add_filename_result", adds_to_result_, "Add file name to result", "Hand the file to later entries.");
  }

  void run(Result& result) override {
    using namespace std::chrono;
    const auto path = local_path(name_);
    const seconds cycle(cycle_ < 1 ? kUsualCycle : cycle_);
    const auto deadline = steady_clock::now() + seconds(timeout_);
    result.success = false;
    FileStatus status;
    while (!(status = context().files().status(path)).exists()) {
      const milliseconds left = timeout_ > 0 ? ceil<milliseconds>(deadline - steady_clock::now()) : cycle;
      if (left <= 0ms) {
        context().log()(LogLevel::Basic, "{} did not appear within {} seconds", path.string(), timeout_);
        result.success = succeeds_on_timeout_;
        return;
      }
      if (!context().sleep(std::min<milliseconds>(left, cycle))) return;
    }
    for (bool grows = checks_size_; grows;) {
      if (!context().sleep(cycle)) return;
      const std::uint64_t before = std::exchange(status, context().files().status(path)).size;
      grows = status.size != before;
    }
    if (adds_to_result_ && status.is_file()) context().add_result_file(result, path);
    result.success = status.exists();
  }

  static constexpr int kUsualCycle = 60;
  std::string name_;
  int timeout_ = 0, cycle_ = kUsualCycle;
  bool succeeds_on_timeout_ = false, checks_size_ = false, adds_to_result_ = false;
};

const RegisterEntry<WaitForFile> kType({
    .id = "WAIT_FOR_FILE",
    .name = "Wait for file",
    .category = "File management",
    .help = "Waits until a file exists, and if asked until it has stopped growing.",
});

}  // namespace
}  // namespace samovar
