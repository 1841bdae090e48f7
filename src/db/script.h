#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "db/database.h"

namespace samovar::db {

class Driver;

/// The rows that users' statements changed, by each statement's first word, and the rows that queries gave.
struct ScriptCounts {
  std::uint64_t inserted = 0, updated = 0, deleted = 0, read = 0;
};

/// Runs the user's statements. A COMMIT, or a statement that the server cannot run in a transaction, commits what went
/// before and is logged; in a dry run it is an Error. With `one_statement`, only the first counts, and no rows read.
ScriptCounts run_script(Database& database, std::string_view script, bool one_statement = false);

/// The same, but it stops at a refused statement and keeps the work of those before, as if each had committed.
std::optional<Refusal> run_script_until_refused(Database& database, std::string_view script, bool one_statement);

/// run_script() for each row of `parameters`, which every statement takes. Where the statements only query or change
/// rows, there is no round trip for each. With `rejects`, a refused run is undone and noted there; without, it is the
/// Refusal's culprit.
std::vector<ScriptCounts> run_script_each(Database& database, std::string_view script, bool one_statement,
                                          const Batch& parameters, Rejects* rejects = nullptr);
/// The same for each of `scripts`.
std::vector<ScriptCounts> run_scripts(Database& database, std::span<const std::string> scripts, bool one_statement,
                                      Rejects* rejects = nullptr);

/// Runs `work`, which sends one of the user's statements and may be called twice, by the rules of run_script().
void run_as_user(Database& database, std::string_view statement, const std::function<void(Driver&)>& work);

}  // namespace samovar::db
