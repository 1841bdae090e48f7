#include "steps/keyed/row_rules.h"

namespace samovar::keyed {
namespace {

class Update : public RowWriterStep {
 public:
  Update() : RowWriterStep("UPD001") {}

 private:
  void declare(Declaration& o) override {
    target_.declare(o, {});
    target_.declare_commit_size(o);
    KeyCondition::declare_list(o, rules_.key, {});
    ColumnValue::declare_list(o, rules_.values, {.is_updated = {}});
    o("skip_lookup", skips_lookup_, "Skip the lookup", "Write without first checking that a row is there and differs.")
        .injected_as("SKIP_LOOKUP");
    o("error_ignored", rules_.ignores_missing, "Ignore missing rows", "Otherwise a key that finds nothing is an error.")
        .injected_as("IGNORE_LOOKUP_FAILURE");
    o("ignore_flag_field", rules_.found_field, "Found field", "A new Boolean field: whether the key found a row.")
        .names(Role::NewField)
        .injected_as("FLAG_FIELD");
    o.ignore("use_batch", "Changes are always sent in bulk.");
  }

  void check() override {
    RowWriterStep::check();
    if (rules_.values.empty()) throw Error("it has no values to write");
  }

  std::unique_ptr<RoundWriter> bind(const Schema& in, bool handles_errors) override {
    rules_.action = Action::Update;
    rules_.looks_up = !skips_lookup_;
    return writer_for(rules_, in, handles_errors);
  }

  bool skips_lookup_ = false;
};

const RegisterStep<Update> kType({
    .id = "Update",
    .name = "Update",
    .category = "Output",
    .help = "Updates the rows that the keys find, if their values differ.",
});

}  // namespace
}  // namespace samovar::keyed
