#pragma once

#include <cstddef>
#include <functional>

namespace samovar {

/// How many of a run's tasks may compute at once. By default, the cores that the process may use.
std::size_t thread_limit();
void set_thread_limit(std::size_t threads);

/// Calls `task`, which must not throw, on a thread of the process's pool. The pool grows rather than make it wait.
void lend_thread(std::function<void()> task);

}  // namespace samovar
