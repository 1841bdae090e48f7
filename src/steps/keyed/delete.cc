#include "steps/keyed/row_rules.h"

namespace samovar::keyed {
namespace {

class Delete : public RowWriterStep {
 public:
  Delete() : RowWriterStep("DEL001") {}

 private:
  void declare(Declaration& o) override {
    target_.declare(o, {.schema_key = "TARGET_SCHEMA", .table_key = "TARGET_TABLE"});
    target_.declare_commit_size(o);
    KeyCondition::declare_list(o, rules_.key,
                               {.column = "TABLE_NAME_FIELD",
                                .field = "STREAM_FIELDNAME_1",
                                .second_field = "STREAM_FIELDNAME_2",
                                .comparator = "COMPARATOR"});
  }

  std::vector<Ddl> missing_ddl(const InputFields& in) override {
    // Only the index: a table that is made for this step would have nothing to delete.
    db::Database& database = context().database(target_.connection);
    if (!database.find_table(database.table_name(target_.schema, target_.table))) return {};
    return RowWriterStep::missing_ddl(in);
  }

  std::unique_ptr<RoundWriter> bind(const Schema& in, bool handles_errors) override {
    rules_.action = Action::Delete;
    rules_.looks_up = false;
    return writer_for(rules_, in, handles_errors);
  }
};

const RegisterStep<Delete> kType({
    .id = "Delete",
    .name = "Delete",
    .category = "Output",
    .help = "Deletes the rows that the keys find.",
});

}  // namespace
}  // namespace samovar::keyed
