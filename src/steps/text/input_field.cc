#include "steps/text/input_field.h"

#include <algorithm>

#include "steps/field_format.h"

namespace samovar {

void InputField::declare(Declaration& o) {
  o("name", field.name, "Name", "The new field.").names(Role::NewField).injected_as("FIELD_NAME");
  declare_format(o, field, kFormatTags,
                 {"FIELD_TYPE", "FIELD_FORMAT", "FIELD_LENGTH", "FIELD_PRECISION", "FIELD_DECIMAL", "FIELD_GROUP",
                  "FIELD_CURRENCY", "FIELD_TRIM_TYPE"});
}

void skip_unused(TextFormat& format, const Schema& out, std::size_t first, const StepContext& context) {
  for (std::size_t i = 0; i < format.fields.size(); ++i) {
    const Field& field = out[first + i];
    if ((format.lazy || field.type == Type::String) && !context.is_used(field.name)) format.columns[i].reset();
  }
}

void count_rows(const ParsedText& parsed, StepContext& context) {
  context.counters().input += parsed.lines.size();
  if (parsed.blank_rows > 0) context.tally("rows with no value", parsed.blank_rows);
}

void put_in_batches(const Batch& rows, Hops& hops) {
  const std::size_t most = batch_rows();
  for (std::size_t row = 0; row < rows.rows(); row += most)
    hops.put(rows.slice(row, std::min(most, rows.rows() - row)));
}

}  // namespace samovar
