#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "steps/sort/record.h"

/// A stable sort of records by key, most significant bits first. It can stop half way, with the rest of the work in
/// ranges that different threads may finish.
namespace samovar {

/// Entries that belong between these places, and whose keys agree before `depth`. Their words are those at `depth`.
struct SortRange {
  std::size_t begin = 0, end = 0, depth = 0;
  bool all_equal = false;

  std::size_t size() const { return end - begin; }
};

/// Replaces the last of `pending` by smaller ranges, the first of them last, or finds that its keys are all equal.
void split_last(std::span<SortEntry> entries, std::vector<SortRange>& pending, std::vector<SortEntry>& scratch);
void finish_sorting(std::span<SortEntry> entries, std::vector<SortRange> pending);

}  // namespace samovar
