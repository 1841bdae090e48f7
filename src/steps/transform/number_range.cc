#include "expr/conversion.h"
#include "expr/function.h"
#include "steps/transform/projection_step.h"

namespace samovar {
namespace {

struct Range {
  double lower = -std::numeric_limits<double>::max(), upper = std::numeric_limits<double>::max();
  std::string label;

  void declare(Declaration& o) {
    o("lower_bound", lower, "Lower bound", "It is in the range.");
    o("upper_bound", upper, "Upper bound", "It is not.");
    o("value", label, "Value", "The range's label.");
  }
};

class NumberRange : public ProjectionStep {
 public:
  NumberRange() : ProjectionStep("NumberRange001") {}

 private:
  void declare(Declaration& o) override {
    o("inputField", source_, "Input field", "It is read as a Number.").names(Role::Field);
    o("outputField", target_, "Output field", "It takes the label.").names(Role::NewField);
    o("fallBackValue", fallback_, "Default value", "For NULL, and for a number in no range.");
    o.list("rules/rule", ranges_, "Ranges", "The labels of ranges that overlap are joined by commas.");
  }

  FieldUse needs(const FieldUse& following) const override { return FieldUse(following).add(source_); }

  void project(expr::Projection& fields) override {
    const auto classify = [this](std::optional<double> number, Buffer& out) noexcept {
      const std::size_t start = out.size();
      for (const Range& range : ranges_) {
        if (!number || !(*number >= range.lower && *number < range.upper) || range.label.empty()) continue;
        if (out.size() > start) out.push_back(',');
        out.append(range.label);
      }
      if (out.size() == start) out.append(fallback_);
      return out.size() > start;
    };
    fields.add({.name = target_, .type = Type::String, .length = 255, .origin = context().name()},
               expr::call(classify, {expr::converted(fields[source_], Type::Number)}));
  }

  std::string source_, target_, fallback_;
  std::vector<Range> ranges_;
};

const RegisterStep<NumberRange> kType({
    .id = "NumberRange",
    .name = "Number range",
    .category = "Transform",
    .help = "Labels a number by the range in which it lies.",
});

}  // namespace
}  // namespace samovar
