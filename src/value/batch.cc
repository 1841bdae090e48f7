#include "value/batch.h"

#include <algorithm>
#include <atomic>
#include <utility>

namespace samovar {
namespace {

std::atomic<std::size_t> rows_per_batch = 8192;

}  // namespace

std::size_t batch_rows() { return rows_per_batch.load(std::memory_order_relaxed); }

void set_batch_rows(std::size_t rows) { rows_per_batch = rows; }

Batch::Batch(Schema schema, std::vector<Column> columns, std::size_t rows)
    : schema_(std::move(schema)), columns_(std::move(columns)), rows_(rows) {
  SAMOVAR_ASSERT(columns_.size() == schema_.size());
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    SAMOVAR_ASSERT(columns_[i].size() == rows && columns_[i].type() == schema_[i].type);
  }
}

Batch Batch::nulls(const Schema& schema, std::size_t rows) {
  std::vector<Column> columns;
  for (const Field& field : schema) columns.push_back(Column::nulls(field.type, rows));
  return {schema, std::move(columns), rows};
}

Batch Batch::concat(std::span<const Batch> parts) {
  if (parts.size() == 1) return parts.front();
  std::vector<Column> columns, pieces;
  for (std::size_t i = 0; i < parts.front().columns_.size(); ++i) {
    pieces.clear();
    for (const Batch& part : parts) pieces.push_back(part.columns_.at(i));
    columns.push_back(Column::concat(pieces));
  }
  std::size_t rows = 0;
  for (const Batch& part : parts) rows += part.rows_;
  Batch result(parts.front().schema_, std::move(columns), rows);
  result.rows_before_ = parts.front().rows_before_;
  return result;
}

std::size_t Batch::memory_bytes() const {
  std::size_t bytes = sizeof(Batch);
  for (const Column& column : columns_) bytes += column.memory_bytes();
  return bytes;
}

Batch Batch::plus(const Schema& schema, std::span<const Column> added) const {
  std::vector<Column> columns = columns_;
  columns.insert(columns.end(), added.begin(), added.end());
  Batch result(schema, std::move(columns), rows_);
  result.rows_before_ = rows_before_;
  return result;
}

Batch Batch::select(const Schema& schema, std::span<const std::size_t> indexes) const {
  std::vector<Column> columns;
  columns.reserve(indexes.size());
  for (const std::size_t index : indexes) columns.push_back(columns_[index]);
  Batch result(schema, std::move(columns), rows_);
  result.rows_before_ = rows_before_;
  return result;
}

Batch Batch::take(std::span<const Row> rows) const {
  std::vector<Column> columns;
  columns.reserve(columns_.size());
  for (const Column& column : columns_) columns.push_back(column.take(rows));
  return {schema_, std::move(columns), rows.size()};
}

Batch Batch::slice(std::size_t first, std::size_t rows) const {
  std::vector<Column> columns;
  columns.reserve(columns_.size());
  for (const Column& column : columns_) columns.push_back(column.slice(first, rows));
  Batch result(schema_, std::move(columns), rows);
  result.rows_before_ = rows_before_ + first;
  return result;
}

void Batch::raise_unreadable(std::size_t index) const {
  const Row row = columns_[index].first_unreadable();
  throw Error(std::string(columns_[index].notes()->text(row))).at_row(position(row)).in_field(schema_[index].name);
}

BatchBuilder::BatchBuilder(Schema schema) : schema_(std::move(schema)) {
  for (const Field& field : schema_) columns_.emplace_back(field.type);
}

void BatchBuilder::add_row(std::span<const Value> values) {
  SAMOVAR_ASSERT(values.size() == columns_.size());
  for (std::size_t i = 0; i < values.size(); ++i) columns_[i].add(values[i]);
  end_row();
}

bool BatchBuilder::full() const {
  constexpr std::size_t kBytesPerBatch = 4 << 20, kRowsBetweenChecks = 16;
  if (rows_ >= batch_rows()) return true;
  if (rows_ % kRowsBetweenChecks != 1) return false;
  std::size_t bytes = 0;
  for (const ColumnBuilder& column : columns_) bytes += column.memory_bytes();
  return bytes >= kBytesPerBatch;
}

Batch BatchBuilder::finish() {
  std::vector<Column> columns;
  columns.reserve(columns_.size());
  for (ColumnBuilder& column : columns_) columns.push_back(column.finish());
  return {schema_, std::move(columns), std::exchange(rows_, 0)};
}

}  // namespace samovar
