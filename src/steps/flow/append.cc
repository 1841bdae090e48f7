#include "engine/layout.h"
#include "engine/step.h"

namespace samovar {
namespace {

class Append : public Step {
  void declare(Declaration& o) override {
    o("head_name", head_, "Head", "The step whose rows go first.").names(Role::InputStep).injected_as("HEAD_STEP");
    o("tail_name", tail_, "Tail", "The step whose rows follow.").names(Role::InputStep).injected_as("TAIL_STEP");
  }

  void check() override {
    if (head_.empty() || tail_.empty()) throw Error("name both the head step and the tail step");
  }

  Schema fields(const InputFields& in) override { return in.of(head_); }

  Task<> run(Hops& hops) override {
    std::optional<Schema> layout;
    for (const Input input : {hops.input(head_), hops.input(tail_)}) {
      while (const auto batch = co_await input.next()) {
        if (!layout) layout = batch->schema();
        require_same_layout(batch->schema(), *layout);
        hops.put({*layout, batch->columns(), batch->rows()});
      }
    }
  }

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
