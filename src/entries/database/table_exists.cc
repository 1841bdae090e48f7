#include "entries/database/table_entry.h"

namespace samovar {
namespace {

class TableExists : public TableEntry {
  void declare(Declaration& o) override { declare_table(o); }
  void run(Result& result) override { result.success = database().find_table(table_name()) != nullptr; }
};

const RegisterEntry<TableExists> kType({
    .id = "TABLE_EXISTS",
    .name = "Table exists",
    .category = "Conditions",
    .help = "Is true if a table or view exists.",
});

}  // namespace
}  // namespace samovar
