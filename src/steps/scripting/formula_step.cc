#include "steps/scripting/formula_step.h"

#include "value/default_mask.h"

namespace samovar {

void FormulaStep::Line::declare(Declaration& o) {
  o("field_name", name, "New field", "Later lines may use it.").names(Role::NewField).injected_as("NEW_FIELDNAME");
  o("formula_string", source, "Expression", "It may use the incoming fields and those of earlier lines.")
      .names(Role::Script)
      .injected_as("JAVA_EXPRESSION");
  o("value_type", type, "Value type", "The type of the result.").injected_as("VALUE_TYPE");
  o("value_length", length, "Length", "Of the field.").injected_as("LENGTH");
  o("value_precision", precision, "Precision", "Of the field. It does not round.").injected_as("PRECISION");
  o("replace_field", replaced, "Replace value", "An incoming field that takes the result, instead of a new one.")
      .names(Role::Field)
      .injected_as("REPLACE_VALUE");
}

void FormulaStep::declare(Declaration& o) { o.list("formula", lines_, "Fields", "They are computed in order."); }

void FormulaStep::check() {
  for (const Line& line : lines_) {
    try {
      check_source(line.source);
    } catch (Error& error) {
      error.in_field(line.name);
      throw;
    }
  }
}

void FormulaStep::project(expr::Projection& fields) {
  for (const Line& line : lines_) {
    try {
      project(line, fields);
    } catch (Error& error) {
      error.in_field(line.name);
      throw;
    }
  }
}

void FormulaStep::project(const Line& line, expr::Projection& fields) const {
  if (line.name.empty()) throw Error("the expression {} has no field name", shown(line.source));
  if (line.replaced.empty()) {
    if (line.type == Type::None) throw Error("the field needs a value type");
    Field field = new_field(line.name, line.type, line.length, line.precision);
    field.origin = context().name();
    return fields.add(field, compile(line.source, fields, line.type, line.type));
  }
  const std::size_t index = fields.input().index_of(line.replaced);
  Field field = fields.input()[index];
  field.length = line.length;
  field.precision = line.precision;
  field.origin = context().name();
  fields.replace(index, field,
                 compile(line.source, fields, line.type == Type::None ? field.type : line.type, field.type));
}

}  // namespace samovar
