#pragma once

#include <cstddef>
#include <optional>

#include "value/batch.h"
#include "value/spool.h"

namespace samovar {

/// Rows of two batches that go together. Either of a pair may be kNoRow.
struct Pairing {
  Batch left, right;
  Rows left_rows, right_rows;

  std::size_t size() const { return left_rows.size(); }
  void add(std::size_t left_row, std::size_t right_row) {
    left_rows.push_back(static_cast<Row>(left_row));
    right_rows.push_back(static_cast<Row>(right_row));
  }
  /// Each pair as one row, with the left's fields first.
  Batch joined(const Schema& schema) const;
};

/// Each row of a batch with each row of a spool, a batch's worth at a time.
class CrossProduct {
 public:
  CrossProduct(Batch left, const Spool& right) : left_(std::move(left)), right_(&right) {}
  std::optional<Pairing> next();

 private:
  Batch left_;
  const Spool* right_;
  Batch part_;
  std::size_t left_row_ = 0, part_index_ = 0, right_row_ = 0;
};

}  // namespace samovar
