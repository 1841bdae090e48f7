#include "engine/log_layout.h"

#include <fcntl.h>

#include "base/ascii.h"
#include "base/error.h"
#include "base/file.h"
#include "value/calendar.h"

namespace samovar {

std::string in_kettle_layout(const LogLine& line) {
  const auto instant = std::chrono::floor<std::chrono::milliseconds>(line.time).time_since_epoch().count();
  const CivilTime now = civil_time(TimeZone::local().to_local(instant));
  const std::string prefix =
      fmt::format("{}/{:02}/{:02} {:02}:{:02}:{:02} - {} - {}", now.year, now.month, now.day, now.hour, now.minute,
                  now.second, line.subject, line.level == LogLevel::Error ? "ERROR (version 9.4, Samovar) : " : "");
  return fmt::format("{}{}\n", prefix, ascii::replaced(line.text, "\n", "\n" + prefix));
}

Log::Sink log_file_sink(const std::filesystem::path& path, bool append) {
  std::error_code reported_by_open;
  create_directories(path.parent_path(), reported_by_open);
  const auto file = std::make_shared<File>(path, O_WRONLY | O_CREAT | O_APPEND | (append ? 0 : O_TRUNC));
  return [file](const LogLine& line) {
    try {
      if (*file) file->write(in_kettle_layout(line));
    } catch (const Error& error) {  // A full log disk must not turn a committed load into a failure.
      fmt::println(stderr, "{}; the log goes on without it", error.message());
      *file = File();
    }
  };
}

}  // namespace samovar
