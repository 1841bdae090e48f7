#include "cli/samovar.h"

#include <CLI/CLI.hpp>

#include "base/error.h"
#include "cli/commands.h"
#include "cli/process.h"

namespace samovar {
namespace {

constexpr int kFailure = 1, kBadUsage = 2;

void add_common_options(CLI::App& command, CommonOptions& options) {
  const auto set_parameters = [&options](const std::vector<std::string>& assignments) {
    for (const std::string& assignment : assignments) {
      const auto equals = assignment.find('=');
      if (equals == 0 || equals == std::string::npos) throw CLI::ValidationError("--param", "write it as NAME=VALUE");
      options.parameters[assignment.substr(0, equals)] = assignment.substr(equals + 1);
    }
  };
  const auto set_level = [&options](const std::string& name) {
    const auto level = log_level_named(name);
    if (!level)
      throw CLI::ValidationError("--level", "it must be nothing, error, minimal, basic, detailed, debug or rowlevel");
    options.level = *level;
  };
  command.add_option_function<std::vector<std::string>>("-p,--param", set_parameters, "Set a parameter or variable")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false);
  command.add_option_function<std::string>("--level", set_level, "How much to log, from nothing to rowlevel")
      ->type_name("LEVEL");
}

CLI::App* add_run(CLI::App& app, RunOptions& options) {
  CLI::App* command = app.add_subcommand("run", "Run transformations and jobs in order, until one fails");
  command->add_option("FILE", options.files, ".ktr and .kjb files")->required();
  add_common_options(*command, options);
  command->add_option("--arg", options.arguments, "Give a command line argument")->allow_extra_args(false);
  command->add_flag("--json", options.json, "Print the closing summary as JSON");
  CLI::Option* dry_run =
      command->add_flag("--dry-run", options.dry_run, "Do all the work, report what would change, and roll back");
  command->add_flag("--create-tables", options.create_tables, "First apply what `samovar sql` prints");
  command->add_flag("--resume", options.resume, "Go on with a failed or killed job at the entry that failed")
      ->excludes(dry_run);
  command->add_option("--memory", options.memory, "Spill to disk beyond this much, such as 512M")->type_name("SIZE");
  command->add_option("--threads", options.threads, "Compute on at most this many cores")->check(CLI::Range(1, 1024));
  return command;
}

CLI::App* add_preview(CLI::App& app, PreviewOptions& options) {
  CLI::App* command = app.add_subcommand("preview", "Print a step's first rows, and write nothing");
  command->add_option("FILE", options.file, "A .ktr file")->required();
  command->add_option("STEP", options.step, "The step's name")->required();
  command->add_option("-n,--rows", options.rows, "How many rows")->capture_default_str()->check(CLI::PositiveNumber);
  add_common_options(*command, options);
  return command;
}

CLI::App* add_sql(CLI::App& app, SqlOptions& options) {
  CLI::App* command = app.add_subcommand("sql", "Print the DDL that the target tables lack");
  command->add_option("FILE", options.files, ".ktr files")->required();
  add_common_options(*command, options);
  return command;
}

CLI::App* add_check(CLI::App& app, CheckOptions& options) {
  CLI::App* command = app.add_subcommand("check", "Say which files are supported, without connecting or running");
  command->add_option("PATH", options.paths, "Files, or folders to search")->required();
  command->add_flag("--json", options.json, "Print the findings as JSON");
  return command;
}

}  // namespace

int samovar_main(std::span<const std::string> words) {
  CLI::App app("Loads data warehouses from Kettle's transformations and jobs.", "samovar");
  app.set_version_flag("--version", fmt::format("Samovar {}", version()));
  app.require_subcommand(0, 1);
  RunOptions run_options;
  PreviewOptions preview_options;
  SqlOptions sql_options;
  CheckOptions check_options;
  std::filesystem::path reference_folder;
  const CLI::App* run = add_run(app, run_options);
  const CLI::App* preview = add_preview(app, preview_options);
  const CLI::App* sql = add_sql(app, sql_options);
  const CLI::App* check = add_check(app, check_options);
  CLI::App* reference = app.add_subcommand("reference", "Write the reference of steps and job entries as Markdown");
  reference->add_option("FOLDER", reference_folder, "Where to write it")->required();

  try {
    app.parse(std::vector<std::string>(words.rbegin(), words.rend()));
    if (*run) return run_command(run_options);
    if (*preview) return preview_command(preview_options);
    if (*sql) return sql_command(sql_options);
    if (*check) return check_command(check_options);
    if (*reference) return reference_command(reference_folder);
    fmt::print(stderr, "{}", app.help());
    return kBadUsage;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kBadUsage;
  } catch (const Error& error) {
    fmt::println(stderr, "error: {}", error.describe());
  } catch (const std::exception& error) {
    fmt::println(stderr, "error: {}", error.what());
  }
  return kFailure;
}

}  // namespace samovar
