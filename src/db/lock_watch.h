#pragma once

#include <mutex>
#include <stop_token>
#include <thread>
#include <vector>

#include "db/session.h"

namespace samovar::db {

/// Fails a statement that waits for a lock held by another session of the same transaction. The server cannot see
/// that deadlock, since it does not know that the holder will commit only after the waiter has finished.
class LockWatch {
 public:
  /// The session must outlive the watch. A thread starts when two sessions first share a site.
  void add(Session& session);

 private:
  void watch(const std::stop_token& stop);

  std::mutex mutex_;
  std::vector<Session*> sessions_;
  std::jthread thread_;
};

}  // namespace samovar::db
