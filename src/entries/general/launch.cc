#include "entries/general/launch.h"

#include "engine/log_layout.h"
#include "formats/path.h"
#include "model/xml.h"
#include "value/calendar.h"

namespace samovar {

void Launch::declare(Declaration& o) {
  o("exec_per_row", each_row, "Execute every input row", "Run once for each result row, until one run fails.");
  o("arg_from_previous", rows_as_arguments, "Copy results to arguments", "The row's fields are the arguments.");
  const auto read_arguments = [this](const pugi::xml_node& entry) {
    for (std::string text; !(text = xml::text(entry, fmt::format("argument{}", arguments.size()))).empty();) {
      arguments.push_back(text);
    }
  };
  o.element(".", read_arguments, "Arguments", "The tags argument0, argument1 and so on.");
  o("set_logfile", has_log_file, "Specify logfile", "Also log to a file, at a level of its own.");
  o("logfile", log_name, "Log file", "Its name, without the extension.").names(Role::Path);
  o("logext", log_extension, "Extension", "Added after a dot.").variables();
  o("add_date", dates_log, "Include date", "Add _yyyyMMdd to the name.");
  o("add_time", times_log, "Include time", "Add _HHmmss to the name.");
  o("set_append_logfile", appends_log, "Append logfile", "Keep what the file holds.");
  o("create_parent_folder", creates_log_folder, "Create parent folder", "Otherwise a missing folder fails the entry.");
  o("loglevel", log_level, "Log level", "Nothing, Error, Minimal, Basic, Detailed, Debug or Rowlevel.");
}

std::vector<std::string> Launch::resolved_arguments(const Variables& variables) const {
  std::vector<std::string> resolved = arguments;
  for (std::string& argument : resolved) argument = variables.substitute(argument);
  return resolved;
}

Launch::OwnLog::OwnLog(const Launch& options, EntryContext& context) : log(context.log()), context_(context) {
  if (!options.has_log_file) return;
  const CivilTime now = civil_time(TimeZone::local().to_local(now_millis()));
  std::string name = options.log_name;
  if (options.dates_log) name += fmt::format("_{}{:02}{:02}", now.year, now.month, now.day);
  if (options.times_log) name += fmt::format("_{:02}{:02}{:02}", now.hour, now.minute, now.second);
  if (!options.log_extension.empty()) name += "." + options.log_extension;
  if (name.empty()) throw Error("the entry is to have a log file, but names none");
  file_ = local_path(name);
  if (!options.creates_log_folder && !exists(file_.parent_path())) {
    throw Error("the log file's folder {} does not exist", file_.parent_path().string());
  }
  log = log.with_level(log_level_named(options.log_level).value_or(LogLevel::Basic))
            .with_sink(log_file_sink(file_, options.appends_log));
}

void Launch::OwnLog::add_file_to(Result& result) const {
  if (!file_.empty()) context_.add_result_file(result, file_, "LOG");
}

}  // namespace samovar
