#pragma once

#include <cstddef>
#include <map>

#include "base/error.h"
#include "value/batch.h"

namespace samovar {

/// The rows of one batch that could not be processed. A kernel notes the row here, gives NULL for it and goes on;
/// the engine then sends those rows down the error hop, or fails on the first.
class Rejects {
 public:
  /// A row keeps its first error, as Kettle stops working on a row there.
  void add(std::size_t row, Error error) { errors_.try_emplace(static_cast<Row>(row), std::move(error)); }

  bool empty() const { return errors_.empty(); }
  std::size_t size() const { return errors_.size(); }
  bool contains(std::size_t row) const { return errors_.contains(static_cast<Row>(row)); }
  /// Pairs of row and error, in row order.
  auto begin(this auto& self) { return self.errors_.begin(); }
  auto end(this auto& self) { return self.errors_.end(); }

  /// The rows of a batch of `rows` that were not rejected.
  Rows others(std::size_t rows) const;
  /// Throws the first row's error, if there is one; with `batch`, naming that row's position.
  void raise() const;
  void raise(const Batch& batch) const;

 private:
  std::map<Row, Error> errors_;
};

}  // namespace samovar
