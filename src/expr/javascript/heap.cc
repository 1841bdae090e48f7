#include "expr/javascript/heap.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>
#include <utility>

// NOLINTBEGIN(cppcoreguidelines-no-malloc,cppcoreguidelines-pro-type-union-access): it is an allocator
namespace samovar::js {

JSRuntime* Heap::new_runtime() {
  static constexpr JSMallocFunctions kFunctions{allocate, release, resize, usable_size};
  return JS_NewRuntime2(&kFunctions, this);
}

inline Heap::Header* Heap::take_small(std::size_t bytes) {
  if (Header*& first = free_[bytes / kStep]; first != nullptr) return std::exchange(first, first->next_free);
  if (used_in_chunk_ + bytes > kChunkBytes) {
    try {
      chunks_.push_back(std::make_unique_for_overwrite<decltype(chunks_)::value_type::element_type>());
    } catch (const std::bad_alloc&) {
      return nullptr;
    }
    used_in_chunk_ = 0;
  }
  return chunks_.back()->data() + std::exchange(used_in_chunk_, used_in_chunk_ + bytes) / sizeof(Header);
}

void* Heap::allocate(JSMallocState* state, std::size_t size) {
  if (size > state->malloc_limit || state->malloc_size > state->malloc_limit - size) return nullptr;
  const std::size_t bytes = (size + sizeof(Header) + kStep - 1) / kStep * kStep;
  Header* header = bytes <= kLargestSmall ? static_cast<Heap*>(state->opaque)->take_small(bytes)
                                          : static_cast<Header*>(std::malloc(bytes));
  if (header == nullptr) return nullptr;
  header->bytes = bytes;
  state->malloc_size += bytes;
  return header + 1;
}

void Heap::release(JSMallocState* state, void* block) {
  if (block == nullptr) return;
  Header* header = static_cast<Header*>(block) - 1;
  const std::size_t bytes = header->bytes;
  state->malloc_size -= bytes;
  if (bytes > kLargestSmall) return std::free(header);
  header->next_free = std::exchange(static_cast<Heap*>(state->opaque)->free_[bytes / kStep], header);
}

void* Heap::resize(JSMallocState* state, void* block, std::size_t size) {
  const std::size_t held = usable_size(block);
  if (size > 0 && size <= held && (held <= kLargestSmall || size > held / 2)) return block;
  void* moved = size == 0 ? nullptr : allocate(state, size);
  if (moved == nullptr && size > 0) return nullptr;
  if (moved != nullptr && held > 0) std::memcpy(moved, block, std::min(size, held));
  release(state, block);
  return moved;
}

std::size_t Heap::usable_size(const void* block) {
  return block == nullptr ? 0 : (static_cast<const Header*>(block) - 1)->bytes - sizeof(Header);
}

}  // namespace samovar::js
// NOLINTEND(cppcoreguidelines-no-malloc,cppcoreguidelines-pro-type-union-access)
