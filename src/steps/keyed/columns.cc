#include "steps/keyed/columns.h"

#include <numeric>
#include <utility>

namespace samovar::keyed {

Batch beside(const Batch& left, const Batch& right) {
  std::vector<Field> fields = left.schema().to_vector();
  fields.insert(fields.end(), right.schema().begin(), right.schema().end());
  return left.plus(Schema(std::move(fields)), right.columns());
}

Batch batch_of(std::vector<Column> columns, std::size_t rows) {
  std::vector<Field> fields;
  fields.reserve(columns.size());
  for (const Column& column : columns) fields.push_back({.type = column.type()});
  return {Schema(std::move(fields)), std::move(columns), rows};
}

Batch columns_of(const Batch& batch, std::size_t first, std::size_t count) {
  std::vector<std::size_t> indexes(count);
  std::ranges::iota(indexes, first);
  return batch.select(batch.schema().select(indexes), indexes);
}

Column integer_column(std::span<const std::int64_t> values) {
  ColumnBuilder column(Type::Integer, values.size());
  for (const std::int64_t value : values) column.add_integer(value);
  return column.finish();
}

Batch without_rejects(const Batch& batch, const Rejects& rejects) {
  return rejects.empty() ? batch : batch.take(rejects.others(batch.rows()));
}

}  // namespace samovar::keyed
