#include "steps/sort/radix_sort.h"

#include <algorithm>
#include <array>
#include <bit>

namespace samovar {
namespace {

constexpr std::size_t kWordBytes = sizeof(std::uint64_t);
constexpr std::size_t kFewEntries = 24;
constexpr int kMostBits = 12;

void insertion_sort(std::span<SortEntry> entries) {
  const auto before = [](const SortEntry& a, const SortEntry& b) {
    return a.word != b.word ? a.word < b.word : a.record.key() < b.record.key();
  };
  for (std::size_t i = 1; i < entries.size(); ++i) {
    const SortEntry entry = entries[i];
    std::size_t place = i;
    for (; place > 0 && before(entry, entries[place - 1]); --place) entries[place] = entries[place - 1];
    entries[place] = entry;
  }
}

std::uint64_t differing_bits(std::span<const SortEntry> entries) {
  std::uint64_t bits = 0;
  for (const SortEntry& entry : entries) bits |= entry.word ^ entries.front().word;
  return bits;
}

void load_words(std::span<SortEntry> entries, std::size_t depth) {
  constexpr std::size_t kAhead = 16;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (i + kAhead < entries.size()) entries[i + kAhead].record.prefetch();
    entries[i].word = entries[i].record.key_word(depth);
  }
}

}  // namespace

void split_last(std::span<SortEntry> entries, std::vector<SortRange>& pending, std::vector<SortEntry>& scratch) {
  SortRange range = pending.back();
  const std::span part = entries.subspan(range.begin, range.size());
  std::uint64_t differing = differing_bits(part);
  // Records still lie in the order of their entries, so it is cheap to skip what all keys start with.
  if (const std::size_t shared = std::countl_zero(differing) / 8;
      part.size() == entries.size() && shared >= 2 && shared < kWordBytes) {
    load_words(part, range.depth += shared);
    differing = differing_bits(part);
  }
  for (; differing == 0; differing = differing_bits(part)) {
    range.depth += kWordBytes;
    // No key is the start of another, so if one has ended they all have.
    if (part.front().record.key().size() <= range.depth) {
      pending.back().all_equal = true;
      return;
    }
    load_words(part, range.depth);
  }

  const int bits = std::min<int>(std::bit_width(part.size()), kMostBits);
  const int shift = std::max<int>(std::bit_width(differing) - bits, 0);
  const std::size_t buckets = std::size_t{1} << bits;
  const auto bucket_of = [&](const SortEntry& entry) { return (entry.word >> shift) & (buckets - 1); };
  std::array<std::size_t, 1 << kMostBits> places;  // NOLINT(*-member-init): only `buckets` of them are used
  std::fill_n(places.begin(), buckets, 0);
  for (const SortEntry& entry : part) ++places[bucket_of(entry)];

  pending.pop_back();
  const std::size_t first_new = pending.size();
  for (std::size_t bucket = buckets, end = part.size(); bucket-- > 0;) {
    const std::size_t size = places[bucket];
    if (size == 0) continue;
    // Small neighbours share a range, which an insertion sort finishes in one go. It must be less than the whole.
    if (part.size() > kFewEntries && pending.size() > first_new && pending.back().size() + size <= kFewEntries) {
      pending.back().begin -= size;
    } else {
      pending.push_back({range.begin + end - size, range.begin + end, range.depth});
    }
    places[bucket] = end -= size;
  }
  scratch.assign(part.begin(), part.end());
  for (const SortEntry& entry : scratch) part[places[bucket_of(entry)]++] = entry;
}

void finish_sorting(std::span<SortEntry> entries, std::vector<SortRange> pending) {
  std::vector<SortEntry> scratch;
  while (!pending.empty()) {
    const SortRange range = pending.back();
    if (!range.all_equal && range.size() > kFewEntries) {
      split_last(entries, pending, scratch);
      continue;
    }
    if (!range.all_equal) insertion_sort(entries.subspan(range.begin, range.size()));
    pending.pop_back();
  }
}

}  // namespace samovar
