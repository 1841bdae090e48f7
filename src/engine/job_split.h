#pragma once

#include <condition_variable>
#include <functional>
#include <list>
#include <mutex>
#include <optional>
#include <thread>

#include "engine/position.h"

namespace samovar {

class JobWalk;

/// Runs the parallel branches of a position, each on a thread.
class JobSplit {
 public:
  JobSplit(JobWalk& walk, BranchPosition& at, bool saved) : walk_(walk), at_(at), saved_(saved) {}

  /// The result of the entry that they follow, with theirs added in hop order.
  Result run();
  /// Ends `branch` with `result`, and takes on the branches into which it splits. Were it to wait for them itself,
  /// a loop through a parallel entry would hold a thread for each turn.
  void replace(BranchPosition& branch, const Result& result, std::list<BranchPosition> added);
  bool saved() const { return saved_; }

 private:
  using Place = std::list<BranchPosition>::iterator;
  struct Runner {
    Place place;
    bool succeeded = false;
    std::optional<Result> failure;  ///< Its place stays at the entry that failed.
    std::jthread thread;
  };

  void launch(Place place, std::list<Runner>::iterator before);
  void follow(Runner& runner);
  Result failed(const std::exception& error);
  void merge_finished();
  void edit(const std::function<void()>& change);

  JobWalk& walk_;
  BranchPosition& at_;
  const bool saved_;
  std::mutex mutex_;
  std::condition_variable ended_;
  std::size_t running_ = 0;
  std::list<Runner> runners_;  ///< In the order of `at_.split`.
};

}  // namespace samovar
