#include "db/script.h"
#include "engine/entry.h"
#include "formats/text_file.h"

namespace samovar {
namespace {

class Sql : public Entry {
  void declare(Declaration& o) override {
    const auto flag = [&](std::string_view tag, bool& member, std::string_view label, std::string_view help) {
      o.choice(tag, member, {{"F", false}, {"T", true}, {"N", false}, {"Y", false}}, label, help);
    };
    o("connection", connection_, "Connection", "The database to use.").names(Role::Connection);
    o("sql", script_, "SQL script", "Statements, separated by semicolons.").names(Role::Sql);
    flag("useVariableSubstitution", substitutes_, "Use variable substitution",
         "T substitutes variables in the script.");
    flag("sqlfromfile", from_file_, "SQL from file", "T reads the script from a file.");
    o("sqlfilename", file_, "SQL filename", "That file.").names(Role::Path);
    flag("sendOneStatement", one_statement_, "Send SQL as single statement",
         "T says that the script is one statement.");
  }

  Effect effect() const override { return Effect::Undoable; }

  void run(Result& result) override {
    std::string script = from_file_ ? read_text_file(context().files(), file_) : script_;
    if (script.empty()) return;
    if (substitutes_) script = context().variables().substitute(script);
    const auto refusal = db::run_script_until_refused(context().database(connection_), script, one_statement_);
    if (refusal) context().log().write(LogLevel::Error, refusal->message());
    result.success = !refusal;
    result.errors = refusal ? 1 : 0;
  }

  std::string connection_, script_, file_;
  bool substitutes_ = false, from_file_ = false, one_statement_ = false;
};

const RegisterEntry<Sql> kType({
    .id = "SQL",
    .name = "SQL",
    .category = "Scripting",
    .help = "Runs an SQL script. A refused statement ends it, and the work of those before stays.",
});

}  // namespace
}  // namespace samovar
