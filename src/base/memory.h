#pragma once

#include <cstddef>
#include <string_view>
#include <utility>

namespace samovar {

/// The bytes that hops, sorts, joins, groups and lookups of this process may hold between them.
/// By default it is half the machine's or the cgroup's memory.
std::size_t memory_limit();
void set_memory_limit(std::size_t bytes);

/// "512M", "2g" or a count of bytes.
std::size_t parse_bytes(std::string_view text);

/// A share of the memory limit, given back on destruction.
class Reservation {
 public:
  Reservation() = default;
  Reservation(Reservation&& other) noexcept : bytes_(std::exchange(other.bytes_, 0)) {}
  Reservation& operator=(Reservation&& other) noexcept {
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~Reservation() { release(); }

  /// False, with nothing reserved, if that would pass the limit: the holder should spill.
  [[nodiscard]] bool try_grow(std::size_t bytes);
  /// Reserves even past the limit, for the least that the holder can work with.
  void grow(std::size_t bytes);
  void shrink(std::size_t bytes);
  void release() { shrink(bytes_); }
  std::size_t bytes() const { return bytes_; }

 private:
  std::size_t bytes_ = 0;
};

}  // namespace samovar
