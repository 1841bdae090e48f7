#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>
#include <stop_token>
#include <vector>

#include "engine/entry.h"
#include "engine/job_run.h"
#include "engine/position.h"

namespace samovar {

class Checkpoint;
class JobSplit;

/// Follows a job's hops. What is still to run lies on an agenda and not on the call stack, so a loop may turn for ever
/// and a checkpoint can hold the place. A position changes only when a restart should go on from further ahead.
class JobWalk {
 public:
  explicit JobWalk(JobRun& run);

  /// From Start, or from where `position` says. With a checkpoint, `position` is part of it and is kept up to date.
  Result walk(JobPosition& position, Checkpoint* checkpoint);
  /// Runs one branch to its end. If `saved`, it keeps `at` up to date.
  Result follow(BranchPosition& at, bool saved, JobSplit* enclosing);
  /// Makes `change` to the job's position, and writes it to the checkpoint with the variables of this moment.
  void save(const std::function<void()>& change);

  void record(std::size_t entry, const Result& result);
  /// Logs and keeps an Error.
  void fail(Error error, const Log& log);
  /// Stops this job and those that called it, so that no failure hop is followed and the position stays.
  void halt();
  /// Notes that an entry's work was lost, in this job and in those that called it.
  void spoil();

  JobRun& run;
  std::stop_source stop;
  /// Where a Job entry runs this job: the walk that it is part of, and this job's place in that walk's position.
  JobWalk* caller = nullptr;
  JobPosition* place_in_caller = nullptr;
  Checkpoint* checkpoint() const { return checkpoint_; }

 private:
  friend class JobRun;
  class Setback;

  std::vector<Visit> followers(const Visit& visit, Result& result) const;
  void find_entries(BranchPosition& branch) const;
  Visit visit_to(std::size_t entry, std::int64_t number, Result input) const;

  std::stop_callback<std::function<void()>> parent_stop_;
  std::vector<const EntryType*> types_;
  std::vector<bool> ends_in_abort_;
  JobPosition* position_ = nullptr;
  Checkpoint* checkpoint_ = nullptr;

  std::atomic<bool> started_ = false, spoilt_ = false;
  mutable std::mutex mutex_;
  std::optional<Error> failure_;
  std::uint64_t errors_ = 0;
  std::vector<std::optional<EntryOutcome>> outcomes_;
};

}  // namespace samovar
