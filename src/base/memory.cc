#include "base/memory.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <fstream>

#include "base/ascii.h"
#include "base/error.h"

namespace samovar {
namespace {

std::atomic<std::size_t> reserved;

std::size_t available_memory() {
  auto bytes = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  for (const char* path : {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    if (std::size_t cap = 0; std::ifstream(path) >> cap) bytes = std::min(bytes, cap);
  }
  return bytes;
}

std::atomic<std::size_t>& limit() {
  static std::atomic<std::size_t> bytes = available_memory() / 2;
  return bytes;
}

}  // namespace

std::size_t memory_limit() { return limit(); }

void set_memory_limit(std::size_t bytes) { limit() = bytes; }

std::size_t parse_bytes(std::string_view text) {
  std::string digits = ascii::lower(ascii::trimmed(text));
  if (digits.ends_with('b')) digits.pop_back();
  int shift = 0;
  if (const auto unit = std::string_view("kmgt").find(digits.empty() ? ' ' : digits.back());
      unit != std::string::npos) {
    shift = 10 * static_cast<int>(unit + 1);
    digits.pop_back();
  }
  const auto count = ascii::integer(digits);
  if (!count || *count <= 0 || *count > INT64_MAX >> shift) {
    throw Error("{} is not an amount of memory; write it like 512M or 4G", shown(text));
  }
  return static_cast<std::size_t>(*count) << shift;
}

bool Reservation::try_grow(std::size_t bytes) {
  grow(bytes);
  if (reserved <= limit()) return true;
  shrink(bytes);
  return false;
}

void Reservation::grow(std::size_t bytes) {
  reserved += bytes;
  bytes_ += bytes;
}

void Reservation::shrink(std::size_t bytes) {
  bytes = std::min(bytes, bytes_);
  reserved -= bytes;
  bytes_ -= bytes;
}

}  // namespace samovar
