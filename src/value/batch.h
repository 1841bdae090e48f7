#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "value/column.h"
#include "value/field.h"

namespace samovar {

/// The rows that a step should put in a batch. No result depends on it; tests set SAMOVAR_BATCH_ROWS to prove that.
std::size_t batch_rows();
void set_batch_rows(std::size_t rows);

/// Rows, held as one column per field. It is immutable, and copies share memory.
class Batch {
 public:
  Batch() = default;
  /// `rows` is given because there may be no fields.
  Batch(Schema schema, std::vector<Column> columns, std::size_t rows);
  /// `rows` rows of NULLs.
  static Batch nulls(const Schema& schema, std::size_t rows);
  /// One or more batches with the same types, end to end, under the first one's schema.
  static Batch concat(std::span<const Batch> parts);

  const Schema& schema() const { return schema_; }
  std::size_t rows() const { return rows_; }
  bool empty() const { return rows_ == 0; }
  std::size_t memory_bytes() const;

  /// A field's values, for use. A cell whose error the reader put off (see Column::with_notes) is an Error now.
  const Column& column(std::size_t index) const {
    if (columns_[index].first_unreadable() != kNoRow) raise_unreadable(index);
    return columns_[index];
  }
  /// The columns, for passing on unread.
  const std::vector<Column>& columns() const { return columns_; }

  /// This batch's columns and then `added`, under `schema`.
  Batch plus(const Schema& schema, std::span<const Column> added) const;
  Batch plus(const Schema& schema, const Column& added) const { return plus(schema, std::span(&added, 1)); }
  /// The columns at `indexes`, under `schema`.
  Batch select(const Schema& schema, std::span<const std::size_t> indexes) const;
  Batch take(std::span<const Row> rows) const;
  Batch slice(std::size_t first, std::size_t rows) const;

  /// A row's position in the input of the step that read the batch, counted from 1. slice() keeps positions.
  std::uint64_t position(std::size_t row) const { return rows_before_ + row + 1; }
  void set_rows_before(std::uint64_t rows) { rows_before_ = rows; }

 private:
  [[noreturn]] void raise_unreadable(std::size_t index) const;

  Schema schema_;
  std::vector<Column> columns_;
  std::size_t rows_ = 0;
  std::uint64_t rows_before_ = 0;
};

/// Makes a Batch, a row at a time: add one value to each column, then call end_row().
class BatchBuilder {
 public:
  explicit BatchBuilder(Schema schema);

  const Schema& schema() const { return schema_; }
  ColumnBuilder& operator[](std::size_t index) { return columns_[index]; }
  void end_row() { ++rows_; }
  void add_row(std::span<const Value> values);

  std::size_t rows() const { return rows_; }
  bool empty() const { return rows_ == 0; }
  /// Whether it holds a batch's worth of rows or bytes.
  bool full() const;
  /// The batch. The builder starts again, empty.
  Batch finish();

 private:
  Schema schema_;
  std::vector<ColumnBuilder> columns_;
  std::size_t rows_ = 0;
};

}  // namespace samovar
