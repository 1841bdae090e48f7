#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "steps/keyed/dimension_options.h"
#include "steps/keyed/history.h"
#include "steps/keyed/keyed_statement.h"

namespace samovar::keyed {

/// A dimension's columns, by their part in a load.
struct DimensionColumns {
  DimensionColumns(const DimensionOptions& options, const Target& target, const Schema& in);

  const db::TableColumn &key, &number, &from, &to;
  std::vector<Assignment> natural_key, versioned, overwritten, punched;
  db::TableColumns inserted_at, updated_at, touched_at, is_last;
};

/// Writes what has changed in histories, with a statement for each kind of change.
class DimensionTable {
 public:
  /// The rows that histories name by number.
  struct Source {
    const Round& round;
    const Batch& key_values;
    std::span<const std::int64_t> dates;
    std::vector<std::int64_t>& new_keys;  ///< Of the versions made so far. save() adds to them.
  };

  DimensionTable(const DimensionOptions& options, const Target& target, const DimensionColumns& columns,
                 const TableKey& natural_key, const std::string& step);

  void add_unknown_row() const;
  void save(std::span<History* const> histories, const Source& source);

 private:
  /// A version to write, with what its history says of it.
  struct Entry {
    const Version* version;
    Row punched_by;
  };
  using Entries = std::span<const Entry>;

  Batch rows_to_insert(Entries entries, const Source& source) const;
  void insert(Entries entries, const Source& source);
  void punch(const Rows& rows, const Source& source) const;
  void overwrite(Entries entries, const Source& source) const;
  void end(Entries entries, const Source& source) const;
  void renumber(Entries entries, const Source& source) const;
  void update(Entries entries, db::TableColumns columns, const Batch& values, const Source& source,
              bool in_order = false) const;
  Column stamps(Entries entries, const Source& source) const;

  const DimensionOptions& options_;
  Target target_;
  const DimensionColumns& columns_;
  const TableKey& natural_key_;
  TableKey technical_key_;
  db::TableColumns changed_at_;  ///< The audit columns that an update sets.
  KeyedInserter inserter_;
  std::int64_t clock_ = 0;
};

}  // namespace samovar::keyed
