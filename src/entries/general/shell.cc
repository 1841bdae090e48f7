#include "base/ascii.h"
#include "engine/entry_run.h"
#include "engine/result_rows.h"
#include "entries/general/launch.h"
#include "entries/general/script_process.h"
#include "formats/file_stage.h"
#include "formats/path.h"

namespace samovar {
namespace {

class Shell : public Entry {
  void declare(Declaration& o) override {
    o("insertScript", inline_, "Insert script", "Run the script below and not a file.");
    o("script", script_, "Script", "Variables are pasted in; write \"$NAME\" to have the shell read one as text.")
        .names(Role::Script)
        .variables();
    o("filename", file_, "Script file", "The script or program to run.").names(Role::Path);
    o("work_directory", working_folder_, "Working directory", "Where it runs.").names(Role::Path);
    launch_.declare(o);
  }

  Effect effect() const override { return Effect::Irreversible; }

  void run(Result& result) override {
    launch_.creates_log_folder = true;
    const Launch::OwnLog own(launch_, context());
    ScriptProcess process = prepare();
    const ResultRows rows(result.rows);
    context().run().take_turns(result, launch_.each_row ? rows.size() : 1, [&](std::uint64_t turn) {
      if (launch_.rows_as_arguments) {
        process.arguments = launch_.each_row ? texts_of(rows[turn]) : all_texts(rows);
      }
      // The arguments are left out, as they often hold a password.
      own.log(LogLevel::Basic, "Executing command : {}", inline_ ? "the entry's script" : process.file.string());
      // An Abort entry in another branch lets a script finish; only a signal to the process does not.
      result.exit_status = process.run(own.log, context().scope().process().stop);
      if (result.exit_status == 0) return;
      own.log(LogLevel::Minimal, "The script ended with exit status {}", result.exit_status);
      result.errors = 1;
    });
    own.add_file_to(result);
  }

  ScriptProcess prepare() const {
    const Variables& variables = context().variables();
    ScriptProcess process{
        .script = script_, .arguments = launch_.resolved_arguments(variables), .added_environment = *variables.all()};
    if (!inline_) {
      process.file = local_path(file_);
      process.script = context().files().read(process.file);
    }
    if (!ascii::trimmed(working_folder_).empty()) {
      process.working_folder = local_path(working_folder_);
      if (!is_directory(process.working_folder)) {
        throw Error("the working directory {} does not exist", process.working_folder.string());
      }
    }
    const std::string withheld = variables.get("SHELL_STEP_ENVIRONMENT_VARIABLES_TO_IGNORE");
    for (const std::string_view name : ascii::split(withheld, ',')) process.added_environment.erase(std::string(name));
    return process;
  }

  static std::vector<std::string> all_texts(const ResultRows& rows) {
    std::vector<std::string> texts;
    for (std::uint64_t row = 0; row < rows.size(); ++row) std::ranges::move(texts_of(rows[row]), back_inserter(texts));
    return texts;
  }

  bool inline_ = false;
  std::string script_, file_, working_folder_;
  Launch launch_;
};

const RegisterEntry<Shell> kType({
    .id = "SHELL",
    .name = "Shell",
    .category = "Scripting",
    .help = "Runs a script with all variables in its environment, and succeeds if its exit status is 0.",
});

}  // namespace
}  // namespace samovar
