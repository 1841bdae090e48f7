#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "db/database.h"

namespace samovar::db {

/// The column that a new table is keyed by, if any.
struct TechnicalKey {
  std::string name;
  bool auto_increment = false;
};

/// The statements that give `table` a column for each of `fields`: one that creates it, or one for each column that
/// it lacks or that is too short. Nothing is ever dropped. Each statement is without its semicolon.
std::vector<std::string> missing_columns_ddl(Database& database, std::string_view table, const Schema& fields,
                                             const TechnicalKey& key = {});

/// The statement that creates an index named `name`, unless one of the table's indexes starts with these columns.
std::vector<std::string> missing_index_ddl(Database& database, std::string_view table, std::string_view name,
                                           const std::vector<std::string>& columns, bool unique = false);

/// The statement that creates a sequence, unless it exists.
std::vector<std::string> missing_sequence_ddl(Database& database, std::string_view sequence, std::int64_t start = 1,
                                              std::int64_t increment = 1);

}  // namespace samovar::db
