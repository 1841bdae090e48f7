#include "cli/progress_display.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdlib>

#include "cli/run_report.h"

namespace samovar {
namespace {

using namespace std::chrono_literals;

bool is_capable_terminal() {
  const char* kind = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 && kind != nullptr && std::string_view(kind) != "dumb";
}

void write_out(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

}  // namespace

ProgressDisplay::ProgressDisplay(const RunTree& tree, bool shows_progress)
    : tree_(tree), on_terminal_(is_capable_terminal()) {
  if (shows_progress) refresher_ = std::jthread([this](const std::stop_token& stop) { refresh_until(stop); });
}

void ProgressDisplay::print(std::string_view lines) {
  const std::scoped_lock lock(mutex_);
  erase_table();
  write_out(lines);
}

void ProgressDisplay::end() {
  refresher_ = {};
  print("");
}

void ProgressDisplay::erase_table() {
  if (table_lines_ > 0) write_out(fmt::format("\x1b[{}F\x1b[J", std::exchange(table_lines_, 0)));
}

void ProgressDisplay::refresh_until(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  std::condition_variable_any never;
  while (!never.wait_for(lock, stop, on_terminal_ ? 125ms : 5000ms, [&] { return stop.stop_requested(); })) {
    const std::vector<RunSummary> runs = tree_.summary();
    if (!on_terminal_) {
      for (const std::string& line : as_progress_lines(runs)) write_out(line + "\n");
      continue;
    }
    // The cursor can only come back over lines that neither wrapped nor scrolled away.
    winsize size{};
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_row < 4) size = {.ws_row = 24, .ws_col = 80};
    std::vector<std::string> lines = as_table(runs, true);
    if (lines.size() >= size.ws_row) lines.erase(lines.begin() + 1, lines.end() - (size.ws_row - 2));
    std::string table;
    for (const std::string& line : lines) table += fmt::format("{:.{}}\n", line, size.ws_col - 1);
    erase_table();
    write_out(table);
    table_lines_ = lines.size();
  }
}

}  // namespace samovar
