#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "value/column.h"

namespace samovar {

/// When two values are the same key. NULL always equals NULL, and BigNumbers match whatever their scale.
enum class Equality : std::uint8_t {
  Kettle,  ///< As value/compare.h has it, where an empty String may be NULL.
  Exact,   ///< An empty String is a value.
};

/// The keys of a batch's rows, encoded and hashed. This needs no index, so any thread can do it beforehand.
class Keys {
 public:
  Keys() = default;
  /// `rows` is given because there may be no columns, and then all keys are equal.
  Keys(std::span<const Column> columns, std::size_t rows, Equality equality = Equality::Kettle);

  std::size_t size() const { return hashes_.size(); }
  /// An index uses the upper half. The lower is free for partitioning.
  std::uint64_t hash(std::size_t row) const { return hashes_[row]; }
  bool same(std::size_t row, std::size_t other_row) const;

 private:
  friend class KeyIndex;
  std::string_view bytes(std::size_t row) const { return {bytes_.data() + ends_[row], ends_[row + 1] - ends_[row]}; }
  bool is_word() const { return ends_.empty(); }

  // A key of one 8-byte column is a word: it needs no bytes, since distinct values have distinct hashes.
  std::vector<std::uint64_t> hashes_;
  Column words_;
  std::vector<std::size_t> ends_;
  Buffer bytes_;
};

/// A hash table that numbers distinct keys 0, 1, 2... in the order in which they are first inserted. All keys given
/// to one index have the same types and Equality.
class KeyIndex {
 public:
  /// Each row's id. A row whose id is the number of keys before it is the first with that key; with `firsts`, such
  /// rows are appended to it.
  Rows insert(const Keys& keys, Rows* firsts = nullptr);
  /// Each row's id, or kNoRow. Several threads may call it at once.
  Rows find(const Keys& keys) const;

  /// Makes room for this many keys in all.
  void reserve(std::size_t keys);
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  std::size_t memory_bytes() const;

 private:
  struct Slot {
    std::uint32_t tag = 0;  ///< The hash's upper half, whose top bits are the slot's home.
    Row id = kNoRow;
  };

  template <bool kWord>
  std::size_t probe(const Keys& keys, std::size_t row) const;
  template <bool kWord>
  void prefetch(const Keys& keys, std::size_t row) const;
  template <bool kWord>
  Rows insert_as(const Keys& keys, Rows* firsts);
  template <bool kWord>
  Rows find_as(const Keys& keys) const;
  std::size_t home(std::uint64_t hash) const { return hash >> shift_; }

  std::vector<Slot> slots_;
  unsigned shift_ = 0;
  std::size_t size_ = 0;
  /// For each id its word's hash, or else where its bytes start, with the end of the last after them.
  std::vector<std::uint64_t> entries_;
  Buffer bytes_;
  Row null_word_ = kNoRow;
};

}  // namespace samovar
