#include "db/screening.h"

#include <fmt/ranges.h>

#include "db/dialect.h"
#include "db/session.h"
#include "db/staging.h"

namespace samovar::db {

Rows suspect_rows(Database& database, const Table& table, const TableColumns& columns, const Batch& rows) {
  const Database::Hold hold(database);
  const std::vector<std::string> violations = database.dialect().violations(hold->reading(), table, columns);
  if (violations.empty()) return {};
  Rows suspects;
  database.attempt([&] {
    const Staging staging(database, columns, rows);
    std::vector<std::string> names;
    for (const TableColumn* column : columns) names.push_back(fmt::format("c{} AS {}", names.size(), column->sql_name));
    const std::string sql =
        fmt::format("SELECT samovar_row FROM (SELECT n AS samovar_row, {} FROM {}) AS s WHERE ({}) ORDER BY 1",
                    fmt::join(names, ", "), staging.sql_name(), fmt::join(violations, ") OR ("));
    const Batch found = database.query(sql).rest();
    for (const std::int64_t row : found.column(0).values<std::int64_t>()) suspects.push_back(static_cast<Row>(row));
  });
  return suspects;
}

}  // namespace samovar::db
