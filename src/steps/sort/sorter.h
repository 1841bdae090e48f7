#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/hops.h"
#include "engine/task.h"
#include "steps/sort/allowance.h"
#include "steps/sort/radix_sort.h"
#include "steps/sort/sorted_runs.h"

namespace samovar {

/// A stable sort of rows of one layout by their sort keys (see value/sort_key.h), within the memory limit. Add all
/// rows, then take them; when it has given its last, it is empty and can be used again.
class Sorter {
 public:
  enum class Duplicates : std::uint8_t { Keep, FirstOnly };
  explicit Sorter(Duplicates duplicates = Duplicates::Keep) : duplicates_(duplicates) {}

  void add(RecordBlock block);
  void add(const Batch& batch, const Column& sort_keys) { add(pack_records(batch, sort_keys)); }
  /// Does most of the work on the pool. The sorter must outlive that, and `sort_keys` capture only values and `this`.
  void add_in_parallel(Hops& hops, Batch batch, std::function<Column(const Batch&)> sort_keys);

  /// The next rows, never none, or nothing at the end.
  std::optional<Batch> next();
  /// Waits for what is being added, and then passes all rows on in order, doing most of the work on the pool.
  Task<> put_all(Hops& hops);

 private:
  struct Store {
    std::vector<Buffer> blocks;
    Allowance memory;
    std::size_t slab_room = 0;  ///< What is left of the last block, if that is a slab.

    void keep(RecordBlock& block, bool in_slab);
  };
  /// The rows of the next batch, which any thread can put in order and unpack.
  struct Slice {
    Schema schema;
    std::shared_ptr<const Store> store;
    std::vector<SortEntry> entries;
    std::vector<SortRange> unsorted;
    Duplicates duplicates = Duplicates::Keep;

    Batch finish();
  };

  void spill();
  std::optional<Slice> next_slice();
  Slice slice_from_memory(std::size_t rows);
  Slice slice_from_runs(std::size_t rows);

  Duplicates duplicates_;
  Schema schema_;
  std::shared_ptr<Store> store_;
  std::size_t stored_bytes_ = 0, total_bytes_ = 0, total_rows_ = 0;
  std::vector<SortEntry> entries_;
  std::vector<SortRange> pending_;
  SortedRuns runs_;
  std::optional<std::string> last_key_;
  bool giving_ = false;
};

}  // namespace samovar
