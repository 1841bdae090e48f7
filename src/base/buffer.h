#pragma once

#include <cstddef>
#include <cstring>
#include <string_view>
#include <utility>

namespace samovar {

/// Growable bytes that, unlike a vector's, are not zeroed first. Kernels write straight into room().
class Buffer {
 public:
  /// This many bytes past the room may be read and overwritten, so that short texts can be copied in whole blocks.
  static constexpr std::size_t kSlack = 32;

  Buffer() = default;
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    swap(other);
    return *this;
  }
  ~Buffer();

  char* data() { return data_; }
  const char* data() const { return data_; }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  std::string_view view() const { return {data_, size_}; }

  /// Space for at least `bytes` more, to be kept with advance().
  char* room(std::size_t bytes) {
    if (capacity_ - size_ <= bytes) grow(bytes);
    return data_ + size_;
  }
  void advance(std::size_t bytes) { size_ += bytes; }
  /// room() and advance() in one.
  char* extend(std::size_t bytes) {
    char* start = room(bytes);
    size_ += bytes;
    return start;
  }

  void append(std::string_view bytes) {
    if (!bytes.empty()) std::memcpy(extend(bytes.size()), bytes.data(), bytes.size());
  }
  void push_back(char byte) { *extend(1) = byte; }
  /// The bytes of `value` as they lie in memory.
  template <class T>
  void append_raw(const T& value) {
    std::memcpy(extend(sizeof value), &value, sizeof value);
  }

  void truncate(std::size_t size) { size_ = size; }
  void clear() { size_ = 0; }
  /// Gives back unused space, if there is much.
  void shrink();

 private:
  void grow(std::size_t bytes);
  void reallocate(std::size_t capacity);
  void swap(Buffer& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

  char* data_ = nullptr;
  std::size_t size_ = 0, capacity_ = 0;
};

}  // namespace samovar
