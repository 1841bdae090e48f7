#include "steps/keyed/digest.h"

#include <algorithm>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "value/compare.h"

namespace samovar::keyed {
namespace {

constexpr std::uint32_t kNullLength = UINT32_MAX;

Column without_trailing_zeros(const Column& numbers) {
  ColumnBuilder out(Type::BigNumber, numbers.size());
  for (Row row = 0; row < numbers.size(); ++row) {
    if (numbers.is_null(row)) {
      out.add_null();
    } else {
      out.add_decimal(numbers.decimal(row).normalised());
    }
  }
  return out.finish();
}

Column digests_of(std::vector<Column> columns, std::size_t rows, Rows unfit) {
  for (Column& column : columns) {
    if (column.type() == Type::BigNumber) column = without_trailing_zeros(column);
  }
  std::ranges::sort(unfit);

  ColumnBuilder digests(Type::Binary, rows, rows * sizeof(Digest));
  Buffer values;
  for (Row row = 0; row < rows; ++row) {
    values.clear();
    for (const Column& column : columns) {
      if (column.type() == Type::None || counts_as_null(column, row)) {
        values.append_raw(kNullLength);
        continue;
      }
      const std::string_view bytes = column.bytes(row);
      values.append_raw(static_cast<std::uint32_t>(bytes.size()));
      values.append(bytes);
    }
    const XXH128_hash_t hash = XXH3_128bits(values.data(), values.size());
    const bool fits = !std::ranges::binary_search(unfit, row);
    digests.text_buffer().append_raw(fits ? Digest{.low = hash.low64, .high = hash.high64} : Digest{});
    digests.end_text();
  }
  return digests.finish();
}

}  // namespace

std::vector<std::size_t> fields_in(std::span<const Assignment> assignments) {
  std::vector<std::size_t> fields(assignments.size());
  std::ranges::transform(assignments, fields.begin(), &Assignment::field);
  return fields;
}

db::TableColumns columns_in(std::span<const Assignment> assignments) {
  db::TableColumns columns(assignments.size());
  std::ranges::transform(assignments, columns.begin(), &Assignment::column);
  return columns;
}

Digester::Digester(const Target& target, const Schema& in, std::span<const Assignment> assignments) {
  for (const auto& [field, column] : assignments) {
    fields_.push_back(field);
    forms_.emplace_back(target.database, *column, in[field], StoredForm::Use::Value);
  }
}

std::vector<std::string> Digester::sql() const {
  std::vector<std::string> expressions;
  expressions.reserve(size());
  for (const StoredForm& form : forms_) expressions.push_back(form.sql());
  return expressions;
}

Column Digester::of_fields(const Batch& in) const {
  Rows unfit;
  std::vector<Column> columns;
  columns.reserve(size());
  for (std::size_t i = 0; i < size(); ++i) columns.push_back(forms_[i].of_field(in.column(fields_[i]), unfit));
  return digests_of(std::move(columns), in.rows(), std::move(unfit));
}

Column Digester::of_columns(const Batch& stored, std::size_t first) const {
  std::vector<Column> columns;
  columns.reserve(size());
  for (std::size_t i = 0; i < size(); ++i) columns.push_back(forms_[i].of_column(stored.column(first + i)));
  return digests_of(std::move(columns), stored.rows(), {});
}

}  // namespace samovar::keyed
