#include "steps/transform/string_edit.h"

#include "expr/conversion.h"

namespace samovar {

void StringEdit::declare_fields(Declaration& o) {
  o("in_stream_name", source, "Field", "A String field.").names(Role::Field).injected_as("FIELD_IN_STREAM");
  o("out_stream_name", target, "New field", "Without it, the field itself is changed.")
      .names(Role::NewField)
      .variables()
      .injected_as("FIELD_OUT_STREAM");
}

std::size_t StringEdit::source_index(const expr::Projection& fields) const {
  const std::size_t index = fields.input().index_of(source);
  if (const Type type = fields.input()[index].type; type != Type::String) {
    throw Error("the field {} is of type {}; convert it to a String in Select values first", shown(source),
                name_of(type));
  }
  return index;
}

expr::Expr StringEdit::original(const expr::Projection& fields) const {
  const std::size_t index = source_index(fields);
  return expr::converted({fields.input()[index], expr::slot(index, Type::String)}, Type::String);
}

void StringEdit::store(expr::Projection& fields, const expr::Expr& value, Field added) const {
  const std::size_t index = source_index(fields);
  if (target.empty()) return fields.replace(index, fields.at(index).field, value);
  added.name = target;
  added.type = Type::String;
  fields.add(added, value);
}

}  // namespace samovar
