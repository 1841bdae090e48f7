#include "cli/commands.h"

namespace samovar {

void CommonOptions::apply_to(Scope& root) const {
  for (const auto& [name, value] : parameters) root.variables.set(name, value);
}

std::string in_plain_layout(const LogLine& line) {
  if (line.level == LogLevel::Error) return fmt::format("error: {}\n", line.text);
  std::string_view subject = line.subject;
  if (subject.ends_with(".0")) subject.remove_suffix(2);
  return fmt::format("{}{}{}\n", subject, subject.empty() ? "" : ": ", line.text);
}

Log plain_log(LogLevel level) {
  return Log().with_level(level).with_sink(
      [](const LogLine& line) { fmt::print(stderr, "{}", in_plain_layout(line)); });
}

}  // namespace samovar
