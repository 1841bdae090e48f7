#pragma once

#include "db/driver.h"

namespace samovar::db::postgres {

std::optional<Table> find_table(Driver& driver, std::string_view name);
std::vector<std::string> violations(Driver& driver, const Table& table, const TableColumns& columns);
/// The words that Kettle quotes, which decides whether a name keeps its capitals.
bool is_keyword(std::string_view word);

}  // namespace samovar::db::postgres
