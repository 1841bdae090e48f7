#pragma once

#include <quickjs/quickjs.h>

#include <array>
#include <cstddef>
#include <memory>
#include <vector>

namespace samovar::js {

/// The memory of one QuickJS runtime. A script makes and drops many small strings for each row; these come from
/// lists of free blocks by size, with none of malloc's bookkeeping.
class Heap {
 public:
  /// The heap must outlive it.
  JSRuntime* new_runtime();

 private:
  static constexpr std::size_t kStep = 16, kLargestSmall = 256, kChunkBytes = std::size_t{64} << 10;
  /// It precedes each block.
  union Header {
    std::size_t bytes;  ///< With the header.
    Header* next_free;
  };

  static void* allocate(JSMallocState* state, std::size_t size);
  static void release(JSMallocState* state, void* block);
  static void* resize(JSMallocState* state, void* block, std::size_t size);
  static std::size_t usable_size(const void* block);
  Header* take_small(std::size_t bytes);

  std::array<Header*, kLargestSmall / kStep + 1> free_{};
  std::vector<std::unique_ptr<std::array<Header, kChunkBytes / sizeof(Header)>>> chunks_;
  std::size_t used_in_chunk_ = kChunkBytes;
};

}  // namespace samovar::js
