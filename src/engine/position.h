#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/commit_receipt.h"
#include "engine/result.h"
#include "model/variables.h"

namespace samovar {

/// An entry that is due to run.
struct Visit {
  std::string name;  ///< With `copy`, it finds the entry again in a job that was edited after it failed.
  int copy = 0;
  std::size_t entry = 0;
  std::int64_t number = 0;  ///< Entries before it on its path.
  /// It only reports a failure, so a restart goes back to the entry that failed.
  bool reports_failure = false;
  Result input;
};

/// How far an entry will have come if the commit that it is about to make goes through.
struct PendingCommit {
  CommitReceipt receipt;
  std::uint64_t turns = 0;
  Result result;
  /// The entry's, then those of its job and of each scope above.
  std::vector<Variables> variables;
};

struct JobPosition;

/// Where one thread of a job would go on after a restart.
struct BranchPosition {
  /// A stack. The branch has finished when it and `split` are empty.
  std::vector<Visit> agenda;
  /// Parallel branches, which end before the agenda goes on.
  std::list<BranchPosition> split;
  /// That of the finished branch, of the entry that started `split`, or of `turns`.
  Result result;

  /// How often the entry on top of the agenda has run and committed: once at most, unless it runs for each row.
  std::uint64_t turns = 0;
  std::optional<Variables> entry_variables;
  std::optional<PendingCommit> pending;
  /// The job that the entry is running.
  std::unique_ptr<JobPosition> child;
};

struct JobPosition {
  Variables variables;
  BranchPosition main;
};

/// All that a restart needs.
struct RunPosition {
  std::map<std::string, std::string> parameters;
  std::vector<std::string> arguments;
  Variables process_variables;
  JobPosition job;
};

}  // namespace samovar
