#include "db/database.h"
#include "db/script.h"
#include "db/source.h"
#include "engine/entry.h"
#include "engine/scope.h"
#include "value/convert.h"

namespace samovar {
namespace {

struct TableName {
  std::string name, schema;

  void declare(Declaration& o) {
    o("name", name, "Table name", "A table to empty.").names(Role::Table);
    o("schemaname", schema, "Schema name", "Its schema.").variables();
  }
};

class TruncateTables : public Entry {
  void declare(Declaration& o) override {
    o("connection", connection_, "Connection", "The database to use.").names(Role::Connection);
    o("arg_from_previous", from_rows_, "Copy previous result to args",
      "The result rows name the tables, and in a second field their schemas.");
    o.list("fields/field", tables_, "Selected tables", "The tables to empty, in order.");
  }

  Effect effect() const override { return Effect::Undoable; }

  void run(Result& result) override {
    if (from_rows_) tables_ = named_by(result.rows);
    result.success = true;
    result.lines.deleted = 0;
    for (const TableName& table : tables_) {
      if (table.name.empty()) {
        context().log().write(LogLevel::Error, "A table's name is empty.");
      } else if (const std::optional<Error> error = truncate(table)) {
        context().log().write(LogLevel::Error, error->message());
        result.success = false;
        result.errors = 1;
        return;
      } else {
        ++result.lines.deleted;
      }
    }
  }

  std::optional<Error> truncate(const TableName& named) const {
    db::Database& database = context().database(connection_);
    const std::string name = database.table_name(named.schema, named.name);
    const std::shared_ptr<const db::Table> table = database.find_table(name);
    if (!table) return Error("There is no table {}.", name);
    // MySQL's TRUNCATE commits, which does no harm where the entry is a transaction of its own. It is far quicker than
    // DELETE, and starts the keys again.
    const bool truncates = named.schema.empty() || database.source().truncates;
    if (truncates && database.engine() == db::Engine::MySql && context().scope().work == nullptr) {
      return db::run_script_until_refused(database, "TRUNCATE TABLE " + name, true);
    }
    return database.attempt([&] { database.empty(*table); });
  }

  static std::vector<TableName> named_by(const std::vector<Batch>& batches) {
    std::vector<TableName> tables;
    for (const Batch& rows : batches) {
      const auto text = [&](std::size_t field, std::size_t row) {
        return field < rows.schema().size() ? Printer(rows.schema()[field]).print(rows.column(field).at(row)) : "";
      };
      for (std::size_t row = 0; row < rows.rows(); ++row) tables.push_back({text(0, row), text(1, row)});
    }
    return tables;
  }

  std::string connection_;
  bool from_rows_ = false;
  std::vector<TableName> tables_;
};

const RegisterEntry<TruncateTables> kType({
    .id = "TRUNCATE_TABLES",
    .name = "Truncate tables",
    .category = "Utility",
    .help = "Empties tables. It stops at the first that it cannot empty.",
});

}  // namespace
}  // namespace samovar
