#include "steps/constant_value.h"

#include <utility>

#include "steps/field_format.h"
#include "value/convert.h"

namespace samovar {

Value value_from_text(const Field& field, std::string_view text) {
  Field source = field;
  source.type = Type::String;
  source.padded = false;
  return Converter(source, field.type).convert(Value::text(std::string(text)));
}

Value empty_value(Type type) { return type == Type::String ? Value::text("") : Value(); }

void ConstantField::declare(Declaration& o) {
  o("name", field.name, "Name", "The new field.").names(Role::NewField);
  declare_format(o, field, kFormatTagsWithoutTrim);
  o("nullif", text, "Value", "The value, written as the format says. Empty is NULL. Variables are not substituted.");
  o("set_empty_string", empty_string, "Set empty string", "Gives an empty String instead of the value.");
}

void Constants::add(Field field, Value value) {
  fields_.push_back(std::move(field));
  values_.push_back(std::move(value));
}

std::vector<Column> Constants::columns(std::size_t rows) const {
  std::vector<Column> columns;
  columns.reserve(fields_.size());
  for (std::size_t i = 0; i < fields_.size(); ++i) columns.push_back(Column::repeat(fields_[i].type, values_[i], rows));
  return columns;
}

}  // namespace samovar
