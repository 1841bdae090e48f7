#include "engine/worker_pool.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <fstream>
#include <mutex>
#include <thread>

namespace samovar {
namespace {

std::size_t usable_cores() {
  cpu_set_t cores;
  std::size_t count =
      sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : std::thread::hardware_concurrency();
  if (std::size_t quota = 0, period = 0; std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period) {
    count = std::min(count, (quota + period - 1) / period);
  }
  return std::max<std::size_t>(count, 1);
}

std::atomic<std::size_t>& limit() {
  static std::atomic<std::size_t> threads = usable_cores();
  return threads;
}

class Pool {
 public:
  void lend(std::function<void()> task) {
    const std::scoped_lock lock(mutex_);
    if (tasks_.size() >= idle_) {
      std::thread([this] { serve(); }).detach();
      ++idle_;
    }
    tasks_.push_back(std::move(task));
    task_added_.notify_one();
  }

 private:
  [[noreturn]] void serve() {
    std::unique_lock lock(mutex_);
    while (true) {
      task_added_.wait(lock, [&] { return !tasks_.empty(); });
      const auto task = std::move(tasks_.front());
      tasks_.pop_front();
      --idle_;
      lock.unlock();
      task();
      lock.lock();
      ++idle_;
    }
  }

  std::mutex mutex_;
  std::condition_variable task_added_;
  std::deque<std::function<void()>> tasks_;
  std::size_t idle_ = 0;
};

}  // namespace

std::size_t thread_limit() { return limit(); }

void set_thread_limit(std::size_t threads) { limit() = threads; }

void lend_thread(std::function<void()> task) {
  static auto* const pool = new Pool;  // Never destroyed: its threads wait on it until the process ends.
  pool->lend(std::move(task));
}

}  // namespace samovar
