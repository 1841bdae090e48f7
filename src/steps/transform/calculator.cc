#include "expr/calculator.h"

#include "formats/file_stage.h"
#include "formats/path.h"
#include "steps/transform/projection_step.h"

namespace samovar {
namespace {

struct Line {
  Field result;
  const expr::CalculatorFunction* function = expr::calculator_functions().data();
  std::array<std::string, 3> operands;
  bool is_temporary = false;
  std::optional<std::string> mask;

  void declare(Declaration& o) {
    std::vector<std::pair<std::string_view, const expr::CalculatorFunction*>> codes;
    for (const expr::CalculatorFunction& known : expr::calculator_functions()) codes.emplace_back(known.code, &known);
    o("field_name", result.name, "New field", "Later calculations may use it.").names(Role::NewField);
    o.choice("calc_type", function, codes, "Calculation", "The function of A, B and C.");
    o("field_a", operands[0], "Field A", "For a constant, its text.");
    o("field_b", operands[1], "Field B", "The second operand, if the function has one.");
    o("field_c", operands[2], "Field C", "The third operand, if the function has one.");
    o("value_type", result.type, "Value type", "The result is converted to it.");
    o("value_length", result.length, "Length", "Of the new field.");
    o("value_precision", result.precision, "Precision", "Of the new field. It does not round.");
    o("remove", is_temporary, "Remove", "Only later calculations see the field.");
    o("conversion_mask", mask, "Mask", "Converts the result to or from text, and prints the field later.");
    o("decimal_symbol", result.decimal_symbol, "Decimal symbol", "Goes with the mask.");
    o("grouping_symbol", result.grouping_symbol, "Grouping symbol", "Goes with the mask.");
    o("currency_symbol", result.currency_symbol, "Currency symbol", "Goes with the mask.");
  }

  Field field(const std::string& origin) const {
    Field made = result;
    made.mask = mask.value_or("");
    // Files from before masks keep the formats of that time.
    if (!mask && (made.type == Type::Integer || made.type == Type::Number)) {
      made.mask = made.type == Type::Integer ? "0" : "0.0";
      if (made.decimal_symbol.empty()) made.decimal_symbol = ".";
      if (made.grouping_symbol.empty()) made.grouping_symbol = ",";
    }
    if (made.type == Type::None) made.type = function->default_type;
    made.origin = origin;
    made.comments = function->code;
    return made;
  }
};

class Calculator : public ProjectionStep {
  void declare(Declaration& o) override {
    o("failIfNoFile", needs_files_, "Fail if a file is missing", "For the functions that read the file named by A.");
    o.list("calculation", lines_, "Calculations", "They run in order.");
  }

  FieldUse needs(const FieldUse& following) const override {
    FieldUse use = following;
    for (const Line& line : lines_) {
      for (const std::string& name : line.operands) use.add(name);
    }
    return use;
  }

  void project(expr::Projection& fields) override {
    const auto read = [this](std::string_view name) { return read_file(name); };
    for (const Line& line : lines_) {
      if (line.result.name.empty()) throw Error("a {} calculation has no field name", line.function->code);
      const Field field = line.field(context().name());
      try {
        const expr::Expr value = calculate(*line.function, {fields, line.operands, field, context().variables(), read});
        line.is_temporary ? fields.add_temporary(field, value) : fields.add(field, value);
      } catch (Error& error) {
        error.in_field(field.name);
        throw;
      }
    }
  }

  std::optional<std::string> read_file(std::string_view name) const {
    if (!needs_files_ && (name.empty() || !context().files().status(local_path(name)).is_file())) return std::nullopt;
    return context().files().read(local_path(name));
  }

  bool needs_files_ = false;
  std::vector<Line> lines_;
};

const RegisterStep<Calculator> kType({
    .id = "Calculator",
    .name = "Calculator",
    .category = "Transform",
    .help = "Adds fields by arithmetic, date and text functions.",
});

}  // namespace
}  // namespace samovar
