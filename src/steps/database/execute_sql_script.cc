#include <algorithm>

#include "base/ascii.h"
#include "db/dialect.h"
#include "steps/database/script_step.h"

namespace samovar {
namespace {

/// A script into whose question marks values are pasted as text.
class Template {
 public:
  Template(std::string_view script, const db::Syntax& syntax) : syntax_(syntax), pieces_(ascii::split(script, '?')) {
    const std::vector<db::Token> tokens = db::tokens_of(script, syntax);
    for (std::size_t i = 0; i + 1 < pieces_.size(); ++i) {
      const char* mark = pieces_[i].end();
      const auto holds_mark = [&](const db::Token& token) {
        return token.text.begin() <= mark && mark < token.text.end();
      };
      const auto token = std::ranges::find_if(tokens, holds_mark);
      in_string_.push_back(token != tokens.end() && token->text.starts_with('\''));
    }
  }

  std::size_t marks() const { return in_string_.size(); }

  std::string filled(std::span<const Column> values, const std::vector<bool>& quoted, std::size_t row) const {
    std::string script(pieces_[0]);
    for (std::size_t i = 0; i < marks(); ++i) {
      const std::string_view text = values[i].text(row);
      script += quoted[i]       ? db::quoted_string(text, syntax_)
                : in_string_[i] ? kept_within_string(text)
                                : std::string(text);
      script += pieces_[i + 1];
    }
    return script;
  }

 private:
  /// Text that an earlier step has escaped stays as it is. Text that would end the string is escaped here.
  std::string kept_within_string(std::string_view text) const {
    const std::string probe = fmt::format("'{}' x", text);
    const std::vector<db::Token> tokens = db::tokens_of(probe, syntax_);
    if (tokens[0].text.size() == text.size() + 2) return std::string(text);
    const std::string escaped = db::quoted_string(text, syntax_);
    return escaped.substr(1, escaped.size() - 2);
  }

  const db::Syntax& syntax_;
  std::vector<std::string_view> pieces_;
  std::vector<bool> in_string_;
};

class ExecuteSqlScript : public ScriptStep {
  void declare(Declaration& o) override {
    declare_connection(o).injected_as("CONNECTIONNAME");
    o("sql", script_, "SQL script to execute", "Statements, separated by semicolons.")
        .names(Role::Sql)
        .injected_as("SQL");
    o("execute_each_row", each_row_, "Execute for each row",
      "Runs the script for each row. Otherwise it runs once, before any row moves.")
        .injected_as("EXECUTE_FOR_EACH_ROW");
    o("single_statement", one_statement_, "Execute as a single statement", "The script is one statement.")
        .injected_as("EXECUTE_AS_SINGLE_STATEMENT");
    o("replace_variables", substitutes_, "Variable substitution", "Substitutes variables in the script.")
        .injected_as("REPLACE_VARIABLES");
    o("set_params", binds_, "Bind parameters",
      "Gives the fields to each statement as parameters. Otherwise their text replaces the question marks.")
        .injected_as("BIND_PARAMETERS");
    o("quoteString", quotes_, "Quote Strings", "Pastes Strings as quoted literals.").injected_as("QUOTE_STRINGS");
    o.list(
        "arguments/argument", arguments_,
        [](Declaration& item, std::string& name) {
          item("name", name, "Field name", "The field for the next question mark.")
              .names(Role::Field)
              .injected_as("PARAMETER_NAME");
        },
        "Parameters", "The fields for the question marks, in order.");
    declare_counts(o, {"UPDATE_STATS_FIELD", "INSERT_STATS_FIELD", "DELETE_STATS_FIELD", "READ_STATS_FIELD"});
  }

  void start() override {
    if (substitutes_) script_ = context().variables().substitute(script_);
    database();
    if (each_row_) return;
    counts_ = db::run_script(database(), script_, one_statement_);
    database().commit_step();
  }

  Task<> run(Hops& hops) override {
    if (!each_row_) {
      hops.put(with_counts(Batch({}, {}, 1), {&counts_, 1}));
      co_return;
    }
    db::CommitPace pace(database(), 1);
    while (const auto batch = co_await hops.input().next()) {
      pace.write(*batch, [&](const Batch& rows) {
        const Batch values = columns_of(rows, rows.schema().indexes_of(arguments_));
        run_for(hops, rows, "ExecSQL001", [&](Rejects* rejects) {
          return binds_ ? db::run_script_each(database(), script_, one_statement_, values, rejects)
                        : db::run_scripts(database(), pasted(values), one_statement_, rejects);
        });
      });
    }
  }

  std::vector<std::string> pasted(const Batch& values) {
    const Template script(script_, database().dialect().syntax());
    if (script.marks() > arguments_.size()) {
      throw Error("The script has {} question marks, those in strings and comments included, but only {} parameters.",
                  script.marks(), arguments_.size());
    }
    std::vector<Column> texts;
    std::vector<bool> quoted;
    for (std::size_t i = 0; i < script.marks(); ++i) {
      texts.push_back(texts_of(values, arguments_[i]));
      quoted.push_back(quotes_ && values.schema()[i].type == Type::String);
    }
    std::vector<std::string> scripts;
    for (std::size_t row = 0; row < values.rows(); ++row) scripts.push_back(script.filled(texts, quoted, row));
    return scripts;
  }

  std::string script_;
  std::vector<std::string> arguments_;
  bool each_row_ = false, one_statement_ = false, substitutes_ = false, binds_ = false, quotes_ = false;
  db::ScriptCounts counts_;
};

const RegisterStep<ExecuteSqlScript> kType({
    .id = "ExecSQL",
    .name = "Execute SQL script",
    .category = "Scripting",
    .help = "Runs an SQL script, once or for each row.",
});

}  // namespace
}  // namespace samovar
