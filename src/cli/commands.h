#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "base/log.h"
#include "engine/scope.h"

/// The subcommands of `samovar`. Each gives an exit code, or throws an Error.
namespace samovar {

struct CommonOptions {
  std::map<std::string, std::string> parameters;
  LogLevel level = LogLevel::Basic;

  /// Gives the parameters to `root` as variables, so that a file need not declare them.
  void apply_to(Scope& root) const;
};

struct RunOptions : CommonOptions {
  std::vector<std::filesystem::path> files;
  std::vector<std::string> arguments;
  std::string memory;
  std::size_t threads = 0;
  bool json = false, dry_run = false, create_tables = false, resume = false;
};
int run_command(const RunOptions& options);

struct PreviewOptions : CommonOptions {
  std::filesystem::path file;
  std::string step;
  std::size_t rows = 20;
};
int preview_command(const PreviewOptions& options);

struct SqlOptions : CommonOptions {
  std::vector<std::filesystem::path> files;
};
int sql_command(const SqlOptions& options);

struct CheckOptions {
  std::vector<std::filesystem::path> paths;
  bool json = false;
};
int check_command(const CheckOptions& options);

/// Writes the reference of steps and job entries as Markdown pages.
int reference_command(const std::filesystem::path& folder);

/// A log line as `samovar` prints it, with its line end.
std::string in_plain_layout(const LogLine& line);
/// A log that prints such lines on standard error.
Log plain_log(LogLevel level);

}  // namespace samovar
