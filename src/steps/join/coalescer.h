#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <utility>
#include <vector>

#include "steps/sort/allowance.h"
#include "value/batch.h"

namespace samovar {

/// Joins batches into few large ones, for rows that are read many times.
class Coalescer {
 public:
  explicit Coalescer(std::function<void(Batch)> sink) : sink_(std::move(sink)) {}

  void add(Batch batch) {
    constexpr std::size_t kMostBytes = 16 << 20;
    bytes_ += batch.memory_bytes();
    held_.push_back(std::move(batch));
    if (bytes_ >= std::min(kMostBytes, Allowance::least())) flush();
  }

  void flush() {
    bytes_ = 0;
    if (!held_.empty()) sink_(Batch::concat(std::exchange(held_, {})));
  }

 private:
  std::function<void(Batch)> sink_;
  std::vector<Batch> held_;
  std::size_t bytes_ = 0;
};

}  // namespace samovar
