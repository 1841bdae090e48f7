#include "steps/keyed/row_rules.h"

namespace samovar::keyed {
namespace {

class InsertUpdate : public RowWriterStep {
 public:
  InsertUpdate() : RowWriterStep("ISU001") {}

 private:
  void declare(Declaration& o) override {
    target_.declare(o, {});
    target_.declare_commit_size(o);
    KeyCondition::declare_list(o, rules_.key, {});
    ColumnValue::declare_list(o, rules_.values, {});
    o("update_bypassed", only_inserts_, "Only insert", "Rows that are found stay as they are.").injected_as("DO_NOT");
  }

  void check() override {
    RowWriterStep::check();
    if (rules_.values.empty()) throw Error("it has no values to write; the keys are not inserted unless listed there");
  }

  std::unique_ptr<RoundWriter> bind(const Schema& in, bool handles_errors) override {
    rules_.action = only_inserts_ ? Action::InsertIfMissing : Action::InsertOrUpdate;
    return writer_for(rules_, in, handles_errors);
  }

  bool only_inserts_ = false;
};

const RegisterStep<InsertUpdate> kType({
    .id = "InsertUpdate",
    .name = "Insert / update",
    .category = "Output",
    .help = "Updates the rows that the keys find if their values differ, and inserts a row if they find none.",
});

}  // namespace
}  // namespace samovar::keyed
