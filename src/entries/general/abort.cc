#include "engine/entry.h"
#include "engine/job_run.h"

namespace samovar {
namespace {

class Abort : public Entry {
  void declare(Declaration& o) override { o("message", message_, "Message", "Logged as an error.").variables(); }

  void run(Result& result) override {
    context().log().write(LogLevel::Error, message_.empty() ? "Aborting job." : message_);
    result.success = false;
    result.errors = 1;
    context().job().abort();
  }

  std::string message_;
};

const RegisterEntry<Abort> kType({
    .id = "ABORT",
    .name = "Abort job",
    .category = "Utility",
    .help = "Ends its job in failure, with all its branches. A parent job follows its failure hop.",
    .keeps_errors = true,
    .aborts = true,
});

}  // namespace
}  // namespace samovar
