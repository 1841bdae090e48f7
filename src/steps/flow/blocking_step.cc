#include "engine/step.h"
#include "steps/sort/allowance.h"

namespace samovar {
namespace {

class BlockingStep : public Step {
  void declare(Declaration& o) override {
    o("pass_all_rows", all_rows_, "Pass all rows", "Otherwise only the last row goes on.");
    for (const std::string_view tag : {"directory", "prefix", "cache_size", "compress"})
      o.ignore(tag, "The memory limit decides when rows go to a temporary file.");
  }

  FieldUse needs(const FieldUse& following) const override { return following; }

  Task<> run(Hops& hops) override {
    Spool held;
    Batch last;
    while (auto batch = co_await hops.input().next()) {
      if (all_rows_) {
        set_aside(held, *batch);
      } else {
        last = batch->slice(batch->rows() - 1, 1);
      }
    }
    hops.put(std::move(last));
    while (auto batch = held.pop()) co_await hops.send(std::move(*batch));
  }

  bool all_rows_ = false;
};

const RegisterStep<BlockingStep> kType({
    .id = "BlockingStep",
    .name = "Blocking step",
    .category = "Flow",
    .help = "Waits for its last row before it passes any on.",
});

}  // namespace
}  // namespace samovar
