#include "steps/sort/sorted_runs.h"

#include <algorithm>

#include "steps/sort/allowance.h"

namespace samovar {
namespace {

constexpr std::size_t kLeastWindow = 4 << 10, kMostWindow = 256 << 10;

}  // namespace

void SortedRuns::add(std::span<const SortEntry> sorted) {
  constexpr std::size_t kAhead = 16;
  if (!file_) file_ = File::temporary();
  const std::uint64_t start = file_bytes_;
  Buffer bytes;
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    if (i + kAhead < sorted.size()) sorted[i + kAhead].record.prefetch();
    bytes.append(sorted[i].record.bytes());
    if (bytes.size() < kMostWindow && i + 1 < sorted.size()) continue;
    file_.write(bytes.view());
    file_bytes_ += bytes.size();
    bytes.clear();
  }
  runs_.push_back({.offset = start, .end = file_bytes_});
}

bool SortedRuns::load(Run& run) const {
  while (true) {
    const std::size_t held = run.window.size() - run.at;
    const std::size_t needed = held < Record::kHeaderBytes ? Record::kHeaderBytes : run.record().bytes().size();
    if (held >= needed) return true;
    if (run.offset == run.end) return false;
    const std::size_t window = std::clamp(Allowance::least() / runs_.size(), kLeastWindow, kMostWindow);
    const std::size_t count = std::min<std::uint64_t>(std::max(window, needed) - held, run.end - run.offset);
    if (held > 0) std::memmove(run.window.data(), run.window.data() + run.at, held);
    run.window.truncate(held);
    run.at = 0;
    const std::size_t read = file_.read_at(run.offset, {run.window.extend(count), count});
    SAMOVAR_ASSERT(read == count);
    run.offset += count;
  }
}

std::optional<Record> SortedRuns::next() {
  const auto later = [](const Run* a, const Run* b) {
    const auto order = a->record().key() <=> b->record().key();
    return order != 0 ? order > 0 : a > b;
  };
  const auto offer = [&](Run& run) {
    if (!load(run)) return;
    heap_.push_back(&run);
    std::ranges::push_heap(heap_, later);
  };
  if (!std::exchange(merging_, true)) std::ranges::for_each(runs_, offer);
  if (Run* run = std::exchange(current_, nullptr)) {
    run->at += run->record().bytes().size();
    offer(*run);
  }
  if (heap_.empty()) return std::nullopt;
  std::ranges::pop_heap(heap_, later);
  current_ = heap_.back();
  heap_.pop_back();
  return current_->record();
}

}  // namespace samovar
