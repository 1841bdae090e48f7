#include "steps/database/existence_step.h"

namespace samovar {
namespace {

class ColumnExists : public ExistenceStep {
  void declare(Declaration& o) override {
    declare_common(o);
    o("tablename", table_, "Tablename", "The table to look in.").names(Role::Table);
    o("istablenameInfield", table_in_field_, "Tablename in field", "Each row names its table.");
    o("tablenamefield", table_field_, "Tablename field", "The field that names the table.").names(Role::Field);
    o("columnnamefield", column_field_, "Columnname field", "The field that names the column.").names(Role::Field);
  }

  void start() override {
    if (!table_in_field_ && table_.empty()) throw Error("The step names no table.");
    ExistenceStep::start();
  }

  Column answers(const Batch& rows) override {
    const Column tables = table_in_field_ ? texts_of(rows, table_field_) : Column();
    const Column columns = texts_of(rows, column_field_);
    ColumnBuilder exists(Type::Boolean, rows.rows());
    for (std::size_t row = 0; row < rows.rows(); ++row) {
      const db::Table* table = find_table(table_in_field_ ? tables.text(row) : table_);
      exists.add_boolean(table != nullptr && database().find_column(*table, columns.text(row)) != nullptr);
    }
    return exists.finish();
  }

  std::string table_, table_field_, column_field_;
  bool table_in_field_ = false;
};

const RegisterStep<ColumnExists> kType({
    .id = "ColumnExists",
    .name = "Column exists",
    .category = "Lookup",
    .help = "Tells whether a table has the column that each row names.",
});

}  // namespace
}  // namespace samovar
