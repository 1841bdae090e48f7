#include "expr/condition.h"
#include "steps/flow/filter_step.h"

namespace samovar {
namespace {

class FilterRows : public FilterStep {
  void declare(Declaration& o) override {
    declare_targets(o);
    o.element(
         "compare", [this](const pugi::xml_node& element) { condition_ = expr::Condition::read(element); }, "Condition",
         "Tests on fields, combined from left to right.")
        .injected_as("CONDITION");
  }

  FieldUse needs(const FieldUse& following) const override {
    FieldUse use = following;
    for (const std::string& field : condition_.fields()) use.add(field);
    return use;
  }

  void start() override {
    FilterStep::start();
    if (condition_.skips_a_part())
      context().log()(LogLevel::Minimal,
                      "A condition linked by NOT has no effect, as in Kettle; use AND NOT or OR NOT");
  }

  expr::Expr condition(const Schema& in) override { return condition_.bind(in); }

  expr::Condition condition_;
};

const RegisterStep<FilterRows> kType({
    .id = "FilterRows",
    .name = "Filter rows",
    .category = "Flow",
    .help = "Keeps the rows that meet a condition, or sends them and the others to different steps.",
});

}  // namespace
}  // namespace samovar
