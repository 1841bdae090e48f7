#include <set>

#include "expr/conversion.h"
#include "steps/transform/projection_step.h"

namespace samovar {
namespace {

struct Assignment {
  std::string field, value, mask;
  bool is_empty = false;

  void declare(Declaration& o) {
    o("name", field, "Field", "It keeps its type.").names(Role::Field).injected_as("FIELD_NAME");
    o("value", value, "Replace by value", "Empty is NULL.").injected_as("REPLACE_VALUE");
    o("mask", mask, "Mask", "How the value is written; by default as the field's own.").injected_as("REPLACE_MASK");
    o("set_empty_string", is_empty, "Set empty string", "Gives an empty String instead of the value.")
        .injected_as("EMPTY_STRING");
  }
};

class SetFieldValueToConstant : public ProjectionStep {
 public:
  SetFieldValueToConstant() : ProjectionStep("SVC001") {}

 private:
  void declare(Declaration& o) override {
    o("usevar", uses_variables_, "Use variables", "Substitutes them in the values.").injected_as("USE_VARIABLE");
    o.list("fields/field", assignments_, "Fields", "Each may be listed once.");
  }

  FieldUse needs(const FieldUse& following) const override { return following; }

  void project(expr::Projection& fields) override {
    if (assignments_.empty()) throw Error("name at least one field to set");
    std::set<std::size_t> assigned;
    for (const Assignment& line : assignments_) {
      const std::size_t index = fields.input().index_of(line.field);
      if (!assigned.insert(index).second) throw Error("the field {} is set twice", shown(line.field));
      const Field& field = fields.input()[index];
      Field written = field;
      written.type = Type::String;
      if (!line.mask.empty()) written.mask = line.mask;
      const std::string text = uses_variables_ ? context().variables().substitute(line.value) : line.value;
      const expr::Expr value = line.is_empty        ? expr::string("")
                               : line.value.empty() ? expr::null(Type::String)
                                                    : expr::string(text);
      fields.replace(index, field, expr::converted({written, value}, field.type));
    }
  }

  bool uses_variables_ = false;
  std::vector<Assignment> assignments_;
};

const RegisterStep<SetFieldValueToConstant> kType({
    .id = "SetValueConstant",
    .name = "Set field value to a constant",
    .category = "Transform",
    .help = "Gives fields the same value in every row.",
});

}  // namespace
}  // namespace samovar
