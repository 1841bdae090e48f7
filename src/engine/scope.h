#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <stop_token>
#include <string>
#include <vector>

#include "base/log.h"
#include "model/connection.h"
#include "model/variables.h"

namespace samovar {

struct Document;
struct KettleHome;
class JobRun;
class Observer;
class Repository;
class UnitOfWork;

/// A running job or transformation as its parts and children see it, or at the root the process.
struct Scope {
  enum class Kind : std::uint8_t { Process, Job, Transformation };

  /// The root.
  Scope(const KettleHome& home, Log log);
  /// Starts with a copy of all that `parent` holds, and with `document`'s Internal variables.
  Scope(Scope& parent, Kind kind, const Document& document);

  /// Takes `inherited` in place of the variables that it copied from its parent.
  void adopt_variables(const Variables& inherited);
  /// Sets each declared parameter's variable: to the given value, or if that is absent or empty the default.
  void activate_parameters(const std::map<std::string, std::string>& given);
  /// The connection of that name, from the repository, shared.xml or else the document, resolved with `with`.
  Connection connection(std::string_view name, const Variables& with) const;
  /// All that connection() can find, unresolved, in the order in which it looks.
  std::vector<Connection> connections() const;

  /// The root.
  Scope& process() { return parent == nullptr ? *this : parent->process(); }
  /// Where journals, locks and checkpoints are kept: SAMOVAR_STATE, or else a folder in .kettle. It may not exist yet.
  std::filesystem::path state_folder() const;

  Kind kind = Kind::Process;
  Scope* parent = nullptr;
  const Document* document = nullptr;
  const KettleHome* home = nullptr;
  Variables variables;
  std::vector<std::string> arguments;
  Log log;
  std::stop_token stop;  ///< Requested by a signal or a server.
  /// The unit of work that this run's writes belong to. Where there is none, a transformation opens its own.
  UnitOfWork* work = nullptr;
  Observer* observer = nullptr;
  const Repository* repository = nullptr;
  bool dry_run = false;

  // A child does not inherit these.
  JobRun* job = nullptr;
  std::int64_t entry_number = 0;                     ///< Of the entry that runs a transformation, or of a job's Start.
  std::int64_t batch_id = -1, passed_batch_id = -1;  ///< From its own log table, and from its parent job's.
  std::int64_t range_start = 0, range_end = 0;       ///< The date range of incremental loads, as instants.
};

}  // namespace samovar
