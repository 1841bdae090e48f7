#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "base/file.h"
#include "steps/sort/record.h"

namespace samovar {

/// Sorted runs of records in a temporary file, read back merged. Of equal keys the earlier run's come first.
class SortedRuns {
 public:
  bool empty() const { return runs_.empty(); }
  void add(std::span<const SortEntry> sorted);
  /// The next record, valid until the next call. No run may be added afterwards.
  std::optional<Record> next();

 private:
  struct Run {
    std::uint64_t offset = 0, end = 0;  ///< The part of the file that is still unread.
    Buffer window;
    std::size_t at = 0;  ///< The current record's place in the window.

    Record record() const { return Record(window.data() + at); }
  };

  /// Brings the run's current record into its window. False at its end.
  bool load(Run& run) const;

  File file_;
  std::uint64_t file_bytes_ = 0;
  std::vector<Run> runs_;
  std::vector<Run*> heap_;
  Run* current_ = nullptr;
  bool merging_ = false;
};

}  // namespace samovar
