#include "steps/sort/numbering.h"

#include "value/sort_key.h"

namespace samovar {

Column counting_column(std::int64_t first, std::size_t count) {
  ColumnBuilder out(Type::Integer, count);
  for (std::size_t i = 0; i < count; ++i) out.add_integer(first++);
  return out.finish();
}

Column integer_column(std::span<const Row> numbers) {
  ColumnBuilder out(Type::Integer, numbers.size());
  for (const Row number : numbers) out.add_integer(number);
  return out.finish();
}

Batch with_positions(const Batch& batch) {
  return batch.plus(batch.schema().plus(Field{.name = "position", .type = Type::Integer}),
                    counting_column(static_cast<std::int64_t>(batch.position(0)), batch.rows()));
}

Column position_keys(const Batch& with_positions) { return ordinal_sort_keys(with_positions.columns().back()); }

Batch leading_columns(const Batch& batch, const Schema& schema) {
  const std::span columns = std::span(batch.columns()).first(schema.size());
  return {schema, {columns.begin(), columns.end()}, batch.rows()};
}

}  // namespace samovar
