#include "db/lock_watch.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <map>

namespace samovar::db {
namespace {

constexpr std::chrono::milliseconds kInterval(500);

bool are_rivals(const Session& a, const Session& b) { return &a != &b && a.source().site == b.source().site; }

void stop_if_stuck(Session& waiter, const Session& holder) {
  try {
    if (!waiter.waits_for(holder)) return;
  } catch (const Error&) {  // The account may not see locks, or the server takes no more connections.
    return;
  }
  waiter.interrupt(fmt::format(
      "Connection {} is waiting for a lock that connection {} holds until this run commits. Give both the same "
      "account, options and connect-time SQL, so that they share a session.",
      shown(waiter.source().name), shown(holder.source().name)));
}

}  // namespace

void LockWatch::add(Session& session) {
  const std::scoped_lock lock(mutex_);
  const bool has_rival =
      std::ranges::any_of(sessions_, [&](const Session* other) { return are_rivals(session, *other); });
  sessions_.push_back(&session);
  if (has_rival && !thread_.joinable()) thread_ = std::jthread([this](const std::stop_token& stop) { watch(stop); });
}

void LockWatch::watch(const std::stop_token& stop) {
  struct Sighting {
    std::uint64_t call = 0;
    int times = 0;
  };
  std::map<const Session*, Sighting> seen;
  std::condition_variable_any never;
  while (!stop.stop_requested()) {
    std::unique_lock lock(mutex_);
    never.wait_for(lock, stop, kInterval, [] { return false; });
    const std::vector<Session*> sessions = sessions_;
    lock.unlock();
    for (Session* waiter : sessions) {
      Sighting& last = seen[waiter];
      const std::uint64_t call = waiter->current_call();
      last = {call, call != 0 && call == last.call ? last.times + 1 : 0};
      // With Kettle's commit sizes the holder may yet commit, so it gets half a minute.
      if (last.times < (waiter->mode() == CommitMode::Steps ? 60 : 1)) continue;
      for (const Session* holder : sessions) {
        if (are_rivals(*waiter, *holder)) stop_if_stuck(*waiter, *holder);
      }
    }
  }
}

}  // namespace samovar::db
