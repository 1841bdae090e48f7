#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "db/database.h"

namespace samovar::db {

/// The rows that users' statements changed, by each statement's first word, and the rows that queries gave.
struct ScriptCounts {
  std::uint64_t inserted = 0, updated = 0, deleted = 0, read = 0;
};

/// Runs one of the user's statements, once or for each row of `parameters`. A COMMIT, or a statement that the server
/// cannot run in a transaction, commits what went before and is logged; in a dry run it is an Error. With `rejects`,
/// see Database::execute_each.
std::vector<ScriptCounts> run_statement(Database& database, std::string_view sql, const Batch& parameters = {},
                                        Rejects* rejects = nullptr);

/// Splits `script` at its semicolons, unless it is `one_statement`, and runs each part.
ScriptCounts run_script(Database& database, std::string_view script, bool one_statement = false);

/// run_script() for each of `scripts`, without a round trip for each where they only change rows.
std::vector<ScriptCounts> run_scripts(Database& database, std::span<const std::string> scripts, bool one_statement,
                                      Rejects* rejects = nullptr);

}  // namespace samovar::db
