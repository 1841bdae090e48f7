#include "formats/text_file.h"
#include "steps/database/script_step.h"

namespace samovar {
namespace {

class ExecuteRowSqlScript : public ScriptStep {
  void declare(Declaration& o) override {
    declare_connection(o).injected_as("CONNECTION_NAME");
    o("commit", commit_size_, "Commit", "Rows between commits, if SAMOVAR_COMMIT is steps.").injected_as("COMMIT_SIZE");
    o("sql_field", field_, "SQL field name", "The field that holds the script.")
        .names(Role::Field)
        .injected_as("SQL_FIELD_NAME");
    o("sqlFromfile", from_file_, "Read SQL from file", "The field names a file that holds the script.")
        .injected_as("READ_SQL_FROM_FILE");
    o("sendOneStatement", one_statement_, "Send SQL as single statement", "The script is one statement.")
        .injected_as("SEND_SINGLE_STATEMENT");
    declare_counts(o, {"UPDATE_STATS", "INSERT_STATS", "DELETE_STATS", "READ_STATS"});
  }

  Task<> run(Hops& hops) override {
    db::CommitPace pace(database(), commit_size_);
    while (const auto batch = co_await hops.input().next()) {
      pace.write(*batch, [&](const Batch& rows) {
        run_for(hops, rows, "ExecSQLRow001", [&](Rejects* rejects) {
          Rejects unread;
          const std::vector<std::string> scripts = scripts_of(rows, unread);
          rejects == nullptr ? unread.raise(rows) : void(*rejects = std::move(unread));
          return db::run_scripts(database(), scripts, one_statement_, rejects);
        });
      });
    }
    pace.finish();
  }

  std::vector<std::string> scripts_of(const Batch& rows, Rejects& unread) const {
    const Column texts = texts_of(rows, field_);
    std::vector<std::string> scripts(rows.rows());
    for (std::size_t row = 0; row < rows.rows(); ++row) {
      try {
        scripts[row] = from_file_ ? read_text_file(context().files(), texts.text(row)) : texts.text(row);
      } catch (const Error& error) {
        unread.add(row, error);
      }
    }
    return scripts;
  }

  std::string field_;
  std::int64_t commit_size_ = 0;
  bool from_file_ = false, one_statement_ = true;
};

const RegisterStep<ExecuteRowSqlScript> kType({
    .id = "ExecSQLRow",
    .name = "Execute row SQL script",
    .category = "Scripting",
    .help = "Runs the SQL script that each row holds or names.",
});

}  // namespace
}  // namespace samovar
