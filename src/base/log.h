#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

namespace samovar {

enum class LogLevel { Nothing, Error, Minimal, Basic, Detailed, Debug, Rowlevel };

/// Kettle's level codes, in any case.
std::optional<LogLevel> log_level_named(std::string_view name);

struct LogLine {
  std::chrono::system_clock::time_point time;
  LogLevel level;
  std::string_view subject, text;
};

/// A subject's voice in the log. Copies are cheap and safe to use from any thread. A default one is silent.
class Log {
 public:
  /// Sinks are called one line at a time, never concurrently.
  using Sink = std::function<void(const LogLine&)>;

  /// The same sinks and level under another subject.
  Log about(std::string subject) const;
  Log with_level(LogLevel level) const;
  /// This log's lines, and those of logs made from it, also go to `sink`.
  Log with_sink(Sink sink) const;

  LogLevel level() const { return level_; }
  bool shows(LogLevel level) const { return level <= level_ && level != LogLevel::Nothing; }
  void write(LogLevel level, std::string_view text) const;

  template <class... Args>
  void operator()(LogLevel level, fmt::format_string<Args...> format, Args&&... args) const {
    if (shows(level)) write(level, fmt::format(format, std::forward<Args>(args)...));
  }

 private:
  std::string subject_;
  LogLevel level_ = LogLevel::Basic;
  std::vector<std::shared_ptr<const Sink>> sinks_;
};

}  // namespace samovar
