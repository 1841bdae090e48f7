#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

#include "value/batch.h"

namespace samovar {

/// A row in one piece, so that moving it costs one cache miss however many fields it has: its size, its sort key's
/// size, that key, its values, and any notes on them. It points to bytes that something else owns.
class Record {
 public:
  static constexpr std::size_t kHeaderBytes = 2 * sizeof(std::uint32_t);

  Record() = default;
  explicit Record(const char* start) : start_(start) {}

  const char* start() const { return start_; }
  std::string_view bytes() const { return {start_, size_at(0)}; }
  std::string_view key() const { return {start_ + kHeaderBytes, size_at(1)}; }
  /// Eight bytes of the key from `depth` on, padded with zeros, as a number that sorts as they do.
  std::uint64_t key_word(std::size_t depth) const;
  void prefetch() const { __builtin_prefetch(start_); }

 private:
  std::size_t size_at(std::size_t index) const {
    std::uint32_t size = 0;
    std::memcpy(&size, start_ + index * sizeof size, sizeof size);
    return size;
  }

  const char* start_ = nullptr;
};

/// A record with a part of its key at hand.
struct SortEntry {
  std::uint64_t word;
  Record record;
};

/// Records, and the bytes that they point to.
struct RecordBlock {
  Schema schema;
  Buffer bytes;
  std::vector<SortEntry> entries;  ///< With their keys' first words.
};

RecordBlock pack_records(const Batch& batch, const Column& sort_keys);
/// Each record must have kUnpackSlack readable bytes after it.
Batch unpack_records(const Schema& schema, std::span<const SortEntry> entries);

}  // namespace samovar
