#pragma once

#include <condition_variable>
#include <mutex>
#include <string_view>
#include <thread>

#include "cli/run_tree.h"

namespace samovar {

/// Shows a run on standard error while it lasts: on a terminal as a live table below the log, and elsewhere as a
/// line every few seconds.
class ProgressDisplay {
 public:
  ProgressDisplay(const RunTree& tree, bool shows_progress);
  ~ProgressDisplay() { end(); }

  void print(std::string_view lines);
  /// Takes the live table away. print() still works.
  void end();

 private:
  void refresh_until(const std::stop_token& stop);
  void erase_table();

  const RunTree& tree_;
  const bool on_terminal_;
  std::mutex mutex_;
  std::size_t table_lines_ = 0;
  std::jthread refresher_;
};

}  // namespace samovar
