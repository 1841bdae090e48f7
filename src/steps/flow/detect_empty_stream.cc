#include "engine/step.h"

namespace samovar {
namespace {

class DetectEmptyStream : public Step {
  Task<> run(Hops& hops) override {
    const auto first = co_await hops.input().next_of_any_layout();
    if (!first) co_return hops.put(Batch::nulls(hops.input().schema(), 1));
    // Its outputs end only with its input, as following steps may rely on that.
    while (co_await hops.input().next_of_any_layout()) continue;
  }
};

const RegisterStep<DetectEmptyStream> kType({
    .id = "DetectEmptyStream",
    .name = "Detect empty stream",
    .category = "Flow",
    .help = "Gives one row of NULLs if no rows come, and otherwise none.",
});

}  // namespace
}  // namespace samovar
