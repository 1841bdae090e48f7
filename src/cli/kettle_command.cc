#include "cli/kettle_command.h"

#include "base/error.h"
#include "cli/process.h"
#include "engine/log_layout.h"
#include "formats/path.h"

namespace samovar {
namespace {

void print_line(const LogLine& line) {
  std::FILE* stream = line.level == LogLevel::Error ? stderr : stdout;
  const std::string text = in_kettle_layout(line);
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

Log log_for(std::string_view name, const KettleFlags& flags) {
  Log log = Log().about(std::string(name)).with_level(log_level_named(flags.value("level")).value_or(LogLevel::Basic));
  log = log.with_sink(print_line);
  const std::string path = flags.value("logfile").empty() ? flags.value("log") : flags.value("logfile");
  return path.empty() ? log : log.with_sink(log_file_sink(local_path(path), true));
}

}  // namespace

int run_kettle_command(std::string_view name, std::span<const std::string> words, std::span<const KettleFlag> own_flags,
                       const std::function<int(const KettleFlags&, Scope& root)>& command) {
  const std::vector<KettleFlag> known = KettleFlags::common_and(own_flags);
  if (words.empty() || words.front() == "--help" || words.front() == "-help") {
    KettleFlags::print_usage(known);
    return exit_code::kUsagePrinted;
  }
  Log log = log_for(name, {});
  int code_on_error = exit_code::kBadFlag;
  try {
    const KettleFlags flags = KettleFlags::parse(words, known);
    if (!flags.value("zip").empty()) throw Error("-zip is not supported. Unpack the archive and use -file");
    code_on_error = exit_code::kUnexpected;
    log = log_for(name, flags);
    if (flags.is_on("version")) {
      fmt::println("Samovar {}, which runs the files of Kettle version 9.4", version());
      if (words.size() == 1) return exit_code::kVersionPrinted;
    }
    Process process(log);
    process.scope.arguments = flags.arguments;
    return command(flags, process.scope);
  } catch (const Error& error) {
    log.write(LogLevel::Error, error.describe());
    return code_on_error;
  }
}

std::filesystem::path file_flag(const KettleFlags& flags) {
  const std::string file = flags.value("file"), start = flags.value("initialDir");
  return local_path(start.empty() || file.starts_with('/') || file.starts_with("file:") ? file : start + "/" + file);
}

void print_parameters(const Document& document, const KettleFlags& flags) {
  for (const Parameter& parameter : document.parameters) {
    const auto given = flags.parameters.find(parameter.name);
    fmt::println("Parameter: {}={}{}{} : {}", parameter.name, given == flags.parameters.end() ? "" : given->second,
                 parameter.default_value.empty() ? "" : ", default=", parameter.default_value, parameter.description);
  }
}

}  // namespace samovar
