#include "engine/job_split.h"

#include <algorithm>

#include "engine/job_walk.h"
#include "engine/result_rows.h"

namespace samovar {

Result JobSplit::run() {
  std::unique_lock lock(mutex_);
  for (auto place = at_.split.begin(); place != at_.split.end(); ++place) launch(place, runners_.end());
  while (running_ > 0) {
    ended_.wait(lock);
    merge_finished();
  }
  Result sum = at_.result;
  for (const Runner& runner : runners_) add_to(sum, runner.failure ? *runner.failure : runner.place->result);
  return sum;
}

void JobSplit::replace(BranchPosition& branch, const Result& result, std::list<BranchPosition> added) {
  const std::scoped_lock lock(mutex_);
  const auto runner = std::ranges::find(runners_, &branch, [](const Runner& each) { return &*each.place; });
  const auto next_runner = std::next(runner);
  const auto next_place = std::next(runner->place);
  edit([&] {
    branch = {.result = result};
    at_.split.splice(next_place, added);
  });
  for (auto place = std::next(runner->place); place != next_place; ++place) launch(place, next_runner);
}

void JobSplit::launch(Place place, std::list<Runner>::iterator before) {
  Runner& runner = *runners_.insert(before, {.place = place});
  try {
    runner.thread = std::jthread([this, &runner] { follow(runner); });
    ++running_;
  } catch (const std::system_error& error) {
    runner.failure = failed(error);
  }
}

void JobSplit::follow(Runner& runner) {
  Result result;
  try {
    result = walk_.follow(*runner.place, saved_, this);
  } catch (const std::exception& error) {
    result = failed(error);
  }
  const std::scoped_lock lock(mutex_);
  runner.succeeded = result.errors == 0;
  if (runner.succeeded) {
    edit([&] { *runner.place = {.result = std::move(result)}; });
  } else {
    runner.failure = std::move(result);
  }
  --running_;
  ended_.notify_one();
}

Result JobSplit::failed(const std::exception& error) {
  walk_.fail(Error("a parallel branch cannot run: {}", error.what()), walk_.run.scope.log);
  return {.success = false, .errors = 1};
}

void JobSplit::merge_finished() {
  const auto both_succeeded = [](const Runner& a, const Runner& b) { return a.succeeded && b.succeeded; };
  auto first = runners_.begin();
  while ((first = std::adjacent_find(first, runners_.end(), both_succeeded)) != runners_.end()) {
    const auto second = std::next(first);
    edit([&] {
      add_to(first->place->result, second->place->result);
      at_.split.erase(second->place);
    });
    runners_.erase(second);
  }
}

void JobSplit::edit(const std::function<void()>& change) { saved_ ? walk_.save(change) : change(); }

}  // namespace samovar
