#include "value/key_index.h"

#include <algorithm>
#include <bit>
#include <utility>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "value/compare.h"
#include "value/packed_values.h"

namespace samovar {
namespace {

/// A table this small stays in cache, where prefetching only costs.
constexpr std::size_t kCachedSlots = 1 << 14;
constexpr std::size_t kMostKeys = std::size_t{1} << 31;

/// A one-to-one scramble.
std::uint64_t mix(std::uint64_t word) {
  constexpr std::uint64_t kOdd = 0xd6e8feb86659fd93;
  word = (word ^ (word >> 32)) * kOdd;
  word = (word ^ (word >> 32)) * kOdd;
  return word ^ (word >> 32);
}

/// A column in which equal values have equal bytes.
Column canonical(const Column& column) {
  if (column.type() != Type::Number && column.type() != Type::BigNumber) return column;
  ColumnBuilder out(column.type() == Type::Number ? Type::Integer : Type::BigNumber, column.size());
  for (std::size_t row = 0; row < column.size(); ++row) {
    if (column.is_null(row)) {
      out.add_null();
    } else if (column.type() == Type::Number) {
      out.add_integer(rank_of(column.values<double>()[row]));
    } else {
      out.add_decimal(column.decimal(row).normalised());
    }
  }
  return out.finish();
}

}  // namespace

Keys::Keys(std::span<const Column> columns, std::size_t rows, Equality equality) : hashes_(rows) {
  if (columns.size() == 1 && width_of(columns[0].type()) == sizeof(std::uint64_t)) {
    words_ = canonical(columns[0]);
    std::ranges::transform(words_.values<std::uint64_t>(), hashes_.begin(), mix);
    return;
  }
  std::vector<Column> parts;
  ends_.resize(rows + 1);
  // Each row's entry holds its length, then its start, and once its parts are written its end.
  const std::span cursors = std::span(ends_).subspan(1);
  for (const Column& column : columns) add_packed_sizes(parts.emplace_back(canonical(column)), cursors);
  std::size_t total = 0;
  for (std::size_t& cursor : cursors) total += std::exchange(cursor, total);
  char* bytes = bytes_.extend(total);
  for (const Column& part : parts)
    pack_values(part, equality == Equality::Kettle && empty_is_null(part.type()), bytes, cursors);
  for (std::size_t row = 0; row < rows; ++row)
    hashes_[row] = XXH3_64bits(bytes + ends_[row], ends_[row + 1] - ends_[row]);
}

bool Keys::same(std::size_t row, std::size_t other_row) const {
  return hashes_[row] == hashes_[other_row] &&
         (is_word() ? words_.is_null(row) == words_.is_null(other_row) : bytes(row) == bytes(other_row));
}

void KeyIndex::reserve(std::size_t keys) {
  if (2 * keys <= slots_.size() && !slots_.empty()) return;
  if (keys > kMostKeys) throw Error("more than {} distinct keys cannot be held in memory", kMostKeys);
  const std::size_t capacity = std::bit_ceil(std::max<std::size_t>(2 * keys, 16));
  const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(capacity));
  shift_ = 64 - static_cast<unsigned>(std::countr_zero(capacity));
  // Slots lie in the order of their tags, so this reads and writes both tables from front to back.
  for (const Slot slot : old) {
    if (slot.id == kNoRow) continue;
    std::size_t at = home(std::uint64_t{slot.tag} << 32);
    while (slots_[at].id != kNoRow) at = (at + 1) & (capacity - 1);
    slots_[at] = slot;
  }
}

/// The slot that holds the row's key, or the free one where it belongs.
template <bool kWord>
inline std::size_t KeyIndex::probe(const Keys& keys, std::size_t row) const {
  const std::uint64_t hash = keys.hashes_[row];
  for (std::size_t at = home(hash);; at = (at + 1) & (slots_.size() - 1)) {
    const auto [tag, id] = slots_[at];
    if (id == kNoRow) return at;
    if (tag != hash >> 32) continue;
    if (kWord ? entries_[id] == hash
              : std::string_view(bytes_.data() + entries_[id], entries_[id + 1] - entries_[id]) == keys.bytes(row))
      return at;
  }
}

/// Starts the loads that later rows will need. Each stage uses what the one before it has fetched.
template <bool kWord>
[[gnu::always_inline]] inline void KeyIndex::prefetch(const Keys& keys, std::size_t row) const {
  constexpr std::size_t kStage = 8;
  if (slots_.size() <= kCachedSlots || row + 3 * kStage >= keys.size()) return;
  __builtin_prefetch(&slots_[home(keys.hashes_[row + 3 * kStage])]);
  const auto likely_id = [&](std::size_t later) {
    const Slot slot = slots_[home(keys.hashes_[later])];
    return slot.tag == keys.hashes_[later] >> 32 && slot.id != kNoRow ? slot.id : 0;
  };
  __builtin_prefetch(entries_.data() + likely_id(row + 2 * kStage));
  if constexpr (!kWord) __builtin_prefetch(bytes_.data() + entries_[likely_id(row + kStage)]);
}

template <bool kWord>
Rows KeyIndex::insert_as(const Keys& keys, Rows* firsts) {
  Rows ids(keys.size());
  if (!kWord && entries_.empty()) entries_.push_back(0);
  SAMOVAR_ASSERT(entries_.size() == size_ + (kWord ? 0 : 1));
  reserve(size_ + 1);
  for (Row row = 0; row < ids.size(); ++row) {
    prefetch<kWord>(keys, row);
    Slot* slot = kWord && keys.words_.is_null(row) ? nullptr : &slots_[probe<kWord>(keys, row)];
    Row& id = slot == nullptr ? null_word_ : slot->id;
    if (id != kNoRow) {
      ids[row] = id;
      continue;
    }
    ids[row] = id = static_cast<Row>(size_++);
    if (slot != nullptr) slot->tag = static_cast<std::uint32_t>(keys.hashes_[row] >> 32);
    if constexpr (!kWord) bytes_.append(keys.bytes(row));
    entries_.push_back(kWord ? keys.hashes_[row] : bytes_.size());
    if (firsts != nullptr) firsts->push_back(row);
    if (2 * size_ >= slots_.size()) reserve(size_ + 1);
  }
  return ids;
}

template <bool kWord>
Rows KeyIndex::find_as(const Keys& keys) const {
  SAMOVAR_ASSERT(entries_.size() == size_ + (kWord ? 0 : 1));
  Rows ids(keys.size());
  for (std::size_t row = 0; row < ids.size(); ++row) {
    prefetch<kWord>(keys, row);
    ids[row] = kWord && keys.words_.is_null(row) ? null_word_ : slots_[probe<kWord>(keys, row)].id;
  }
  return ids;
}

Rows KeyIndex::insert(const Keys& keys, Rows* firsts) {
  if (keys.size() == 0) return {};
  return keys.is_word() ? insert_as<true>(keys, firsts) : insert_as<false>(keys, firsts);
}

Rows KeyIndex::find(const Keys& keys) const {
  if (empty() || keys.size() == 0) return Rows(keys.size(), kNoRow);
  return keys.is_word() ? find_as<true>(keys) : find_as<false>(keys);
}

std::size_t KeyIndex::memory_bytes() const {
  return slots_.size() * sizeof(Slot) + entries_.capacity() * sizeof(std::uint64_t) + bytes_.size();
}

}  // namespace samovar
