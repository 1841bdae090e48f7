#pragma once

#include "db/database.h"

namespace samovar::db {

/// The rows that the table's constraints would seem to refuse whatever other rows come, found with one query. It is
/// only a guess, for an INSERT to confirm; where the dialect makes none, it is empty.
Rows suspect_rows(Database& database, const Table& table, const TableColumns& columns, const Batch& rows);

}  // namespace samovar::db
