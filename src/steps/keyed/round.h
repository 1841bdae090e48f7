#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/memory.h"
#include "engine/field_use.h"
#include "engine/hops.h"
#include "value/batch.h"

namespace samovar::keyed {

/// Counts the batches that a step holds back, so that it can deal with many rows in each statement.
class RoundSize {
 public:
  void add(const Batch& batch, std::size_t other_bytes);
  bool is_full() const;
  bool can_double() const;
  void double_limit() { factor_ *= 2; }

 private:
  std::size_t rows_ = 0, factor_ = 1;
  Reservation memory_;
  bool is_short_of_memory_ = false;
};

/// An incoming batch, less the rows in which a field that the step needs could not be read.
class Screened {
 public:
  Screened(Batch batch, const FieldUse& needed, bool handles_errors);

  const Batch& rows() const { return rows_; }
  /// Sends the unreadable rows, and those of rows() in `rejects`, down the error hop.
  void reject(Hops& hops, const Rejects& rejects) const;

 private:
  Batch all_, rows_;
  Rejects unreadable_;
};

/// Consecutive incoming rows that are decided and written together. They stay in their batches, since few need copying.
class Round {
 public:
  /// `derived` has a row for each row of `parts`: what RoundWriter::derive() gave for it.
  Round(std::vector<Batch> parts, Batch derived);

  Row rows() const { return starts_.back(); }
  const Batch& derived() const { return derived_; }
  std::span<const Batch> parts() const { return parts_; }
  Round slice(Row first, Row rows) const;

  /// Whether the writer may ask for it again with more rows: see Written::needs_more_rows.
  bool can_grow = false;

  /// Those fields of those rows.
  Batch take(std::span<const std::size_t> fields, std::span<const Row> rows) const;
  /// The row's position in the step's input.
  std::uint64_t position(Row row) const;

 private:
  Column::Pick locate(Row row) const;

  std::vector<Batch> parts_;
  Rows starts_;  ///< Of each part, and then the end.
  Batch derived_;
};

}  // namespace samovar::keyed
