#include "base/buffer.h"

#include <algorithm>
#include <cstdlib>
#include <new>

namespace samovar {

Buffer::~Buffer() { std::free(data_); }

void Buffer::grow(std::size_t bytes) { reallocate(std::max({size_ + bytes + 1, capacity_ * 2, std::size_t{64}})); }

void Buffer::shrink() {
  if (capacity_ - size_ > size_ / 8 + 64) reallocate(size_ + 1);
}

void Buffer::reallocate(std::size_t capacity) {
  void* moved = std::realloc(data_, capacity + kSlack);
  if (moved == nullptr) throw std::bad_alloc();
  data_ = static_cast<char*>(moved);
  capacity_ = capacity;
}

}  // namespace samovar
