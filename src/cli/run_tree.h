#pragma once

#include <chrono>
#include <list>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "engine/observer.h"
#include "engine/transformation_run.h"

namespace samovar {

/// A job, entry or transformation, with all its runs at that place added up, so that a loop takes no more room.
struct RunSummary {
  enum class Kind : std::uint8_t { Job, Entry, Transformation };

  Kind kind = Kind::Job;
  std::string name;
  std::uint64_t runs = 0, failures = 0;
  bool running = false;
  std::chrono::nanoseconds elapsed{};
  std::vector<StepProgress> steps;  ///< Each with its copies added up.
  std::vector<RunSummary> children;
};

/// Keeps the tree of what has run and is running.
class RunTree final : public Observer {
 public:
  /// The files that were started, as they stand now.
  std::vector<RunSummary> summary() const;

 private:
  using Clock = std::chrono::steady_clock;
  struct Branch {
    RunSummary ended;  ///< Without children.
    std::list<Branch> children;
    std::multimap<const void*, Clock::time_point> running;  ///< By run, scope or thread.
    Branch& child(RunSummary::Kind kind, std::string_view name);
    void start(const void* key);
    void finish(const void* key, const Result& result);
    RunSummary summary() const;
  };

  void transformation_started(const TransformationRun& run) override;
  void transformation_finished(const TransformationRun& run, const Result& result) override;
  void job_started(const Scope& job) override;
  void job_finished(const Scope& job, const Result& result) override;
  void entry_started(const Scope& job, std::string_view entry) override;
  void entry_finished(const Scope& job, std::string_view entry, const Result& result) override;
  Branch& open(const Scope& scope, RunSummary::Kind kind);
  Branch& close(const Scope& scope);

  mutable std::mutex mutex_;
  Branch root_;
  std::map<const Scope*, Branch*> branches_;
  /// The entry that each job is running on each thread.
  std::map<std::pair<const Scope*, const void*>, Branch*> entries_;
};

}  // namespace samovar
