#pragma once

#include <optional>
#include <vector>

#include "steps/join/coalescer.h"
#include "steps/sort/sorter.h"
#include "value/sort_key.h"

namespace samovar {

/// Values by key, where the last row with a key wins. It is a hash table while the memory limit allows. Beyond that,
/// the rows that ask are sorted together with those that answer, and then sorted back.
class LookupTable {
 public:
  /// Its rows have the fields of `keys` and then those of `defaults`, whose one row answers for a missing key.
  LookupTable(KeyFields keys, Batch defaults);
  LookupTable(LookupTable&&) = delete;

  void add(Batch rows) { coalescer_.add(std::move(rows)); }
  /// Says that all rows have been added.
  void seal();
  bool is_in_memory() const { return spilled_.empty(); }

  /// In memory: the values for these keys. Several threads may call it at once.
  std::vector<Column> find(std::vector<Column> keys, std::size_t rows) const;

  /// Otherwise: ask for all rows, which have their positions, and then take them in order, with their values added.
  void ask(const Batch& rows, const std::vector<Column>& keys);
  std::optional<Batch> next_answer(const Schema& out);

 private:
  void store(const Batch& rows);
  void answer_all(const Schema& out);

  KeyFields keys_;
  Batch defaults_;
  Coalescer coalescer_;

  KeyIndex index_;
  std::vector<Column::Pick> places_;  ///< For each key in the index.
  std::vector<Batch> parts_;
  std::vector<std::vector<Column>> values_;  ///< For each value field, its column in each part and then its default.
  std::size_t part_bytes_ = 0;
  Allowance memory_;

  Spool spilled_;
  std::optional<Schema> mixed_;  ///< Keys, values, the asking row's fields and its position.
  Sorter by_key_, by_position_;
};

}  // namespace samovar
