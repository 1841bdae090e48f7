#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string_view>
#include <utility>

#include "engine/hops.h"
#include "engine/task.h"
#include "value/batch.h"

namespace samovar {

/// A place in a stream of rows, with their sort keys.
class MergeInput {
 public:
  using SortKeys = std::function<Column(const Batch&)>;
  using Stored = std::function<std::optional<Batch>()>;

  /// The rows of `stored`, and then those of `input`.
  MergeInput(const Schema& schema, SortKeys sort_keys, Stored stored, std::optional<Input> input = std::nullopt)
      : sort_keys_(std::move(sort_keys)), stored_(std::move(stored)), input_(input), batch_(Batch::nulls(schema, 0)) {}

  /// Goes on to the next batch if this one is used up. False at the end.
  Task<bool> fill();

  const Batch& batch() const { return batch_; }
  bool has_row() const { return row_ < batch_.rows(); }
  /// Whether fill() is due.
  bool needs_batch() const { return !has_row() && !ended_; }
  std::size_t row() const { return row_; }
  std::string_view key() const { return keys_.text(row_); }
  /// Moves on a row, and gives the one that it was at.
  std::size_t take_row() { return row_++; }
  /// How many rows from this one on have its key, within the batch.
  std::size_t run_length() const;
  void skip(std::size_t rows) { row_ += rows; }
  /// The next rows with that key, which it moves past, or nothing if the next row has another.
  Task<std::optional<Batch>> take_run(std::string_view key);

 private:
  SortKeys sort_keys_;
  Stored stored_;
  std::optional<Input> input_;
  Batch batch_;
  Column keys_;
  std::size_t row_ = 0;
  bool ended_ = false;
};

/// Which input is behind: below 0 the left, above 0 the right. One that has ended never is.
inline int compare_keys(const MergeInput& left, const MergeInput& right) {
  if (!left.has_row()) return 1;
  return right.has_row() ? left.key().compare(right.key()) : -1;
}

}  // namespace samovar
