#include "entries/database/table_entry.h"

namespace samovar {
namespace {

class ColumnsExist : public TableEntry {
  void declare(Declaration& o) override {
    declare_table(o);
    o.list(
        "fields/field", columns_,
        [](Declaration& item, std::string& name) { item("name", name, "Column", "A column's name.").variables(); },
        "Columns", "The columns that the table must have.");
  }

  void run(Result& result) override {
    const std::shared_ptr<const db::Table> table = database().find_table(table_name());
    result.lines.written = 0;
    if (!table) context().log()(LogLevel::Error, "There is no table {}.", table_name());
    for (const std::string& column : columns_) {
      if (table && database().find_column(*table, column) != nullptr) {
        ++result.lines.written;
      } else if (table) {
        context().log()(LogLevel::Error, "Table {} has no column {}.", table_name(), shown(column));
      }
    }
    result.success = result.lines.written == columns_.size();
    result.errors = result.success ? 0 : 1;
  }

  std::vector<std::string> columns_;
};

const RegisterEntry<ColumnsExist> kType({
    .id = "COLUMNS_EXIST",
    .name = "Columns exist in a table",
    .category = "Conditions",
    .help = "Is true if a table has all the listed columns.",
});

}  // namespace
}  // namespace samovar
