#include "steps/flow/concatenating_step.h"

namespace samovar {
namespace {

class PrioritizeStreams : public ConcatenatingStep {
  void declare(Declaration& o) override {
    const auto declare_step = [](Declaration& item, std::string& name) {
      item("name", name, "Step", "A preceding step.").names(Role::InputStep);
    };
    o.list("steps/step", steps_, declare_step, "Steps", "The order in which to read them.");
  }

  std::vector<std::string> steps() const override { return steps_; }

  std::vector<std::string> steps_;
};

const RegisterStep<PrioritizeStreams> kType({
    .id = "PrioritizeStreams",
    .name = "Prioritize streams",
    .category = "Flow",
    .help = "Passes on all rows of each of some steps in turn.",
});

}  // namespace
}  // namespace samovar
