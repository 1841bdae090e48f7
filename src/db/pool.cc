#include "db/pool.h"

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <mutex>

#include "db/dialect.h"

namespace samovar::db {
namespace {

constexpr std::size_t kMostIdle = 8;

struct Idle {
  std::string key;
  std::unique_ptr<Driver> driver;
};

struct Pool {
  std::mutex mutex;
  std::deque<Idle> idle;
};

Pool& pool() {
  static Pool pool;
  return pool;
}

std::string key_of(const Source& source) { return source.session_key() + source.database; }

std::unique_ptr<Driver> take_idle(const std::string& key) {
  const std::scoped_lock lock(pool().mutex);
  const auto found = std::ranges::find(pool().idle, key, &Idle::key);
  if (found == pool().idle.end()) return nullptr;
  std::unique_ptr<Driver> driver = std::move(found->driver);
  pool().idle.erase(found);
  return driver;
}

std::unique_ptr<Driver> resumed_or_new(const std::shared_ptr<const Source>& source) {
  while (std::unique_ptr<Driver> driver = take_idle(key_of(*source))) {
    try {
      driver->serve(source);
      driver->resume();
      return driver;
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the server closed it while it was idle.
    }
  }
  return source->dialect->connect(source);
}

}  // namespace

std::unique_ptr<Driver> borrow_driver(const std::shared_ptr<const Source>& source) {
  std::unique_ptr<Driver> driver = resumed_or_new(source);
  const std::vector<std::string> statements = split_script(source->connect_sql, source->dialect->syntax());
  try {
    for (const std::string& statement : statements) driver->ask(statement);
    if (!statements.empty()) driver->commit();
  } catch (const Refusal& refusal) {
    throw Error("The SQL that runs on connecting failed. {}", refusal.message());
  }
  return driver;
}

void return_driver(std::unique_ptr<Driver> driver) noexcept {
  try {
    if (driver->loss() || driver->interruption() || !driver->reset()) return;
    const std::scoped_lock lock(pool().mutex);
    // Registered after the TLS library's own clean-up, so that it runs before.
    [[maybe_unused]] static const int kClosesAtExit = std::atexit([] { pool().idle.clear(); });
    pool().idle.push_back({key_of(driver->source()), std::move(driver)});
    if (pool().idle.size() > kMostIdle) pool().idle.pop_front();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a connection that cannot be reset is closed.
  }
}

}  // namespace samovar::db
