#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <variant>

#include "base/file.h"
#include "base/memory.h"
#include "value/batch.h"

namespace samovar {

/// A queue of batches that holds them in memory while the memory limit allows, and in a temporary file beyond.
class Spool {
 public:
  void push(Batch batch);
  /// Straight to the file, for a holder that is making room.
  void spill(const Batch& batch);
  std::optional<Batch> pop();
  /// A batch that has not been popped, counted from the front. Several threads may read at once.
  Batch at(std::size_t index) const;

  bool empty() const { return entries_.empty(); }
  std::size_t size() const { return entries_.size(); }
  std::uint64_t rows() const { return rows_; }

 private:
  struct Spilled {
    Schema schema;
    std::uint64_t rows, rows_before, offset, bytes;
  };

  std::deque<std::variant<Batch, Spilled>> entries_;
  std::uint64_t rows_ = 0, file_bytes_ = 0;
  Reservation memory_;
  File file_;
};

}  // namespace samovar
