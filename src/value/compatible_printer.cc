#include "value/compatible_printer.h"

#include "value/java_number.h"

namespace samovar {
namespace {

Field printed_as(const Field& field) {
  if (field.type == Type::Integer) return {.type = field.type, .mask = "0"};
  if (field.type == Type::Date) return {.type = field.type, .mask = "yyyy/MM/dd HH:mm:ss.SSS"};
  return field.type == Type::Number ? Field{.type = field.type} : field;
}

}  // namespace

CompatiblePrinter::CompatiblePrinter(const Field& field) : printer_(printed_as(field)) {}

Column CompatiblePrinter::print(const Column& values) const {
  if (values.type() != Type::Number) return printer_.print(values);
  ColumnBuilder texts(Type::String, values.size());
  for (std::size_t row = 0; row < values.size(); ++row)
    values.is_null(row) ? texts.add_null() : texts.add_text(java_string(values.values<double>()[row]));
  return texts.finish();
}

}  // namespace samovar
