#pragma once

#include <cstdint>
#include <string>

#include "db/database.h"

namespace samovar::db {

/// Rows uploaded to a temporary table, for set-based statements. Its columns are `n`, the row's index in the batch,
/// and `c0`, `c1` and so on. Each compares with, and assigns to, its column of `like` as a bound parameter would:
/// under that column's collation, and with nothing cut or rounded. MySQL lets a statement name the table only once.
class Staging {
 public:
  /// Give `keys`, a count of leading columns, if it will be joined on them to a table that has no index for them.
  Staging(Database& database, const TableColumns& like, const Batch& rows, std::size_t keys = 0);
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging();

  const std::string& sql_name() const { return name_; }

 private:
  Database& database_;
  std::string name_, definition_;
  std::uint64_t undos_ = 0;
};

/// Updates the table's rows whose `keys` equal those of one of `rows`, and gives their count. `rows` has the keys'
/// columns and then the values', and no two of them may match the same row. A NULL key matches nothing.
std::uint64_t update_rows(Database& database, const Table& table, const TableColumns& keys, const TableColumns& values,
                          const Batch& rows);
/// The same for deleting; `rows` has only the keys, which may repeat.
std::uint64_t delete_rows(Database& database, const Table& table, const TableColumns& keys, const Batch& rows);

}  // namespace samovar::db
