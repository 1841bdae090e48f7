#include "steps/flow/concatenating_step.h"

namespace samovar {
namespace {

class Append : public ConcatenatingStep {
  void declare(Declaration& o) override {
    o("head_name", head_, "Head", "The step whose rows go first.").names(Role::InputStep).injected_as("HEAD_STEP");
    o("tail_name", tail_, "Tail", "The step whose rows follow.").names(Role::InputStep).injected_as("TAIL_STEP");
  }

  std::vector<std::string> steps() const override { return {head_, tail_}; }

  std::string head_, tail_;
};

const RegisterStep<Append> kType({
    .id = "Append",
    .name = "Append streams",
    .category = "Flow",
    .help = "Passes on all rows of one step, and then all rows of another that has the same fields.",
});

}  // namespace
}  // namespace samovar
