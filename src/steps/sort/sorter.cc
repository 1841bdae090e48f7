#include "steps/sort/sorter.h"

#include <sys/mman.h>

#include <algorithm>
#include <utility>

#include "value/packed_values.h"

namespace samovar {
namespace {

constexpr std::size_t kSlabBytes = 32 << 20, kHugePageBytes = 2 << 20;

}  // namespace

/// A large sort moves its records to slabs of huge pages, which spares most page faults now and TLB misses later.
void Sorter::Store::keep(RecordBlock& block, bool in_slab) {
  const std::string_view bytes = block.bytes.view();
  if (!in_slab || bytes.size() > kSlabBytes / 4) {
    blocks.push_back(std::move(block.bytes));
    slab_room = 0;
    return;
  }
  if (bytes.size() > slab_room) {
    slab_room = kSlabBytes + kHugePageBytes;
    Buffer& slab = blocks.emplace_back();
    void* start = slab.room(slab_room);
    std::align(kHugePageBytes, kSlabBytes, start, slab_room);
    slab.advance(static_cast<char*>(start) - slab.data());
    madvise(start, kSlabBytes, MADV_HUGEPAGE);
    slab_room = kSlabBytes;
  }
  slab_room -= bytes.size();
  char* copy = blocks.back().extend(bytes.size());
  std::ranges::copy(bytes, copy);
  for (SortEntry& entry : block.entries) entry.record = Record(copy + (entry.record.start() - bytes.data()));
}

void Sorter::add(RecordBlock block) {
  SAMOVAR_ASSERT(!giving_);
  if (block.entries.empty()) return;
  if (total_rows_ == 0) schema_ = block.schema;
  if (!store_) store_ = std::make_shared<Store>();
  total_rows_ += block.entries.size();
  total_bytes_ += block.bytes.size();
  stored_bytes_ += block.bytes.size() + sizeof(Buffer);
  const bool large = stored_bytes_ > kSlabBytes / 4;
  store_->keep(block, large);
  // Pages that are never touched cost nothing, but each array that it outgrew would stay in the heap.
  if (large) entries_.reserve(kSlabBytes / sizeof(SortEntry));
  entries_.insert(entries_.end(), block.entries.begin(), block.entries.end());
  if (!store_->memory.covers(stored_bytes_ + 2 * entries_.size() * sizeof(SortEntry))) spill();
}

void Sorter::add_in_parallel(Hops& hops, Batch batch, std::function<Column(const Batch&)> sort_keys) {
  hops.parallel(
      [batch = std::move(batch), sort_keys = std::move(sort_keys)] { return pack_records(batch, sort_keys(batch)); },
      [this](RecordBlock block) { add(std::move(block)); });
}

void Sorter::spill() {
  finish_sorting(entries_, {{.end = entries_.size()}});
  runs_.add(entries_);
  entries_ = std::vector<SortEntry>();
  store_ = nullptr;
  stored_bytes_ = 0;
}

Batch Sorter::Slice::finish() {
  finish_sorting(entries, std::move(unsorted));
  if (duplicates == Duplicates::FirstOnly) {
    const auto key = [](const SortEntry& entry) { return entry.record.key(); };
    entries.erase(std::ranges::unique(entries, {}, key).begin(), entries.end());
  }
  return unpack_records(schema, entries);
}

Sorter::Slice Sorter::slice_from_memory(std::size_t rows) {
  Slice slice{.schema = schema_, .store = store_, .duplicates = duplicates_};
  std::vector<SortEntry> scratch;
  while (!pending_.empty() && slice.entries.size() < rows) {
    SortRange& range = pending_.back();
    if (range.size() > rows && !range.all_equal) {
      split_last(entries_, pending_, scratch);
      continue;
    }
    const std::size_t start = slice.entries.size();
    if (!range.all_equal && start + range.size() > rows) break;
    const bool just_one = range.all_equal && duplicates_ == Duplicates::FirstOnly;
    const auto taken = std::span(entries_).subspan(range.begin, just_one ? 1 : std::min(range.size(), rows - start));
    slice.entries.insert(slice.entries.end(), taken.begin(), taken.end());
    slice.unsorted.push_back({start, slice.entries.size(), range.depth, range.all_equal});
    range.begin += taken.size();
    if (just_one || range.size() == 0) pending_.pop_back();
  }
  return slice;
}

Sorter::Slice Sorter::slice_from_runs(std::size_t rows) {
  const auto store = std::make_shared<Store>();
  Buffer& bytes = store->blocks.emplace_back();
  Slice slice{.schema = schema_, .store = store};
  while (slice.entries.size() < rows) {
    const std::optional<Record> record = runs_.next();
    if (!record) break;
    if (duplicates_ == Duplicates::FirstOnly) {
      if (last_key_ == record->key()) continue;
      last_key_ = record->key();
    }
    bytes.append(record->bytes());
    slice.entries.emplace_back();
  }
  bytes.room(kUnpackSlack);
  for (const char* at = bytes.data(); SortEntry& entry : slice.entries) {
    entry.record = Record(at);
    at += entry.record.bytes().size();
  }
  return slice;
}

std::optional<Sorter::Slice> Sorter::next_slice() {
  constexpr std::size_t kBytesPerBatch = 4 << 20;
  if (total_rows_ == 0) return std::nullopt;
  if (!std::exchange(giving_, true) && !entries_.empty()) {
    runs_.empty() ? pending_.push_back({.end = entries_.size()}) : spill();
  }
  const std::size_t rows = std::clamp<std::size_t>(kBytesPerBatch / (total_bytes_ / total_rows_), 1, batch_rows());
  Slice slice = runs_.empty() ? slice_from_memory(rows) : slice_from_runs(rows);
  if (!slice.entries.empty()) return slice;
  *this = Sorter(duplicates_);
  return std::nullopt;
}

std::optional<Batch> Sorter::next() {
  return next_slice().transform([](Slice slice) { return slice.finish(); });
}

Task<> Sorter::put_all(Hops& hops) {
  co_await hops.settled();
  while (auto slice = next_slice()) {
    hops.parallel([slice = std::move(*slice)]() mutable { return slice.finish(); },
                  [&hops](Batch batch) { hops.put(std::move(batch)); });
    co_await hops.room();
  }
}

}  // namespace samovar
