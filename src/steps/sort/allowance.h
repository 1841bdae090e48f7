#pragma once

#include <algorithm>
#include <cstddef>

#include "base/memory.h"
#include "value/spool.h"

namespace samovar {

/// The memory of one sort, table or group. It may always have a sixteenth of the limit, so that it can work, and never
/// more than half, so that the steps around it can.
class Allowance {
 public:
  /// Whether the holder may have `bytes` in all. If not it should spill, and keeps what it had.
  [[nodiscard]] bool covers(std::size_t bytes) {
    const std::size_t held = reservation_.bytes();
    if (bytes <= held) {
      reservation_.shrink(held - bytes);
    } else if (bytes <= least()) {
      reservation_.grow(bytes - held);
    } else {
      return bytes <= memory_limit() / 2 && reservation_.try_grow(bytes - held);
    }
    return true;
  }
  void release() { reservation_.release(); }

  static std::size_t least() { return memory_limit() / 16; }

 private:
  Reservation reservation_;
};

/// Adds to a spool that is only kept in case it is needed, or read straight through, so that little stays in memory.
inline void set_aside(Spool& spool, const Batch& batch) {
  constexpr std::size_t kHeldBytes = 16 << 20;
  const bool small = spool.size() * batch.memory_bytes() <= std::min(kHeldBytes, Allowance::least());
  small ? spool.push(batch) : spool.spill(batch);
}

}  // namespace samovar
