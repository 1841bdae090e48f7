#include <algorithm>

#include "base/ascii.h"
#include "engine/step.h"

namespace samovar {
namespace {

struct AwaitedStep {
  std::string name, copy;

  void declare(Declaration& o) {
    o("name", name, "Step", "A step to wait for.");
    o("CopyNr", copy, "Copy", "Which copy of it, counted from 0. Without a number, all of them.");
  }
};

class BlockUntilStepsFinish : public Step {
  void declare(Declaration& o) override { o.list("steps/step", steps_, "Steps", "The steps that must finish first."); }

  FieldUse needs(const FieldUse& following) const override { return following; }

  Task<> run(Hops& hops) override {
    if (steps_.empty()) throw Error("name the steps to wait for");
    for (const AwaitedStep& step : steps_) {
      if (step.name == context().name() || std::ranges::contains(hops.targets(), step.name))
        throw Error("step {} cannot finish before this one; wait for another", shown(step.name));
    }
    for (const AwaitedStep& step : steps_) co_await hops.finished(step.name, ascii::integer(step.copy));
    while (auto batch = co_await hops.input().next_of_any_layout()) hops.put(std::move(*batch));
  }

  std::vector<AwaitedStep> steps_;
};

const RegisterStep<BlockUntilStepsFinish> kType({
    .id = "BlockUntilStepsFinish",
    .name = "Block this step until steps finish",
    .category = "Flow",
    .help = "Holds its rows back until some other steps have finished.",
});

}  // namespace
}  // namespace samovar
