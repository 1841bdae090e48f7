#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/result.h"
#include "engine/scope.h"
#include "model/job.h"

namespace samovar {

class JobWalk;

/// How an entry's latest execution ended. Its result has no rows.
struct EntryOutcome {
  Result result;
  std::size_t result_rows = 0;
  std::chrono::system_clock::time_point end_time;
};

/// Runs a job once. Set it up through its members, then call run().
class JobRun {
 public:
  JobRun(std::shared_ptr<const Job> job, Scope& parent);
  ~JobRun();

  /// Variables, arguments and log. run() activates the parameters in it.
  Scope scope;
  /// Values for names that the job does not declare are dropped.
  std::map<std::string, std::string> parameters;
  /// What the Start entry is given.
  Result previous;

  /// For a job started from the command line: takes the job's lock, and keeps a checkpoint for as long as the job has
  /// not succeeded.
  bool restartable = false;
  /// Goes on from the checkpoint of the last run, which failed or was killed. It needs `restartable`.
  bool resume = false;

  /// Checks the job and all that it calls for what Samovar lacks, then runs it. A failure is logged and kept in
  /// failure(), not thrown.
  Result run();
  /// Starts no further entry of this job, and stops those under way. Any thread may call it.
  void abort();

  const Job& job() const { return *job_; }
  /// The last Error of an entry, or what kept the job from starting.
  std::optional<Error> failure() const;
  /// Whether it got as far as its first entry.
  bool started() const;
  std::chrono::system_clock::time_point start_time() const { return start_time_; }
  /// The errors of all its entries so far, also those that a failure hop dealt with.
  std::uint64_t errors() const;
  /// For each of job().entries; nothing for one that has not run.
  std::vector<std::optional<EntryOutcome>> outcomes() const;

  JobWalk& walk() { return *walk_; }

 private:
  class Stages;

  std::shared_ptr<const Job> job_;
  std::chrono::system_clock::time_point start_time_;
  std::unique_ptr<JobWalk> walk_;
};

}  // namespace samovar
