#include "steps/database/existence_step.h"

namespace samovar {
namespace {

class TableExists : public ExistenceStep {
  void declare(Declaration& o) override {
    declare_common(o);
    o("tablenamefield", table_field_, "Tablename field", "The field that names the table.").names(Role::Field);
  }

  Column answers(const Batch& rows) override {
    const Column tables = texts_of(rows, table_field_);
    ColumnBuilder exists(Type::Boolean, rows.rows());
    for (std::size_t row = 0; row < rows.rows(); ++row) exists.add_boolean(find_table(tables.text(row)) != nullptr);
    return exists.finish();
  }

  std::string table_field_;
};

const RegisterStep<TableExists> kType({
    .id = "TableExists",
    .name = "Table exists",
    .category = "Lookup",
    .help = "Tells whether the table or view that each row names exists.",
});

}  // namespace
}  // namespace samovar
