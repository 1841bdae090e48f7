#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "steps/keyed/round_writer.h"

namespace samovar::keyed {

/// One line of a step's list of columns to write.
struct ColumnValue {
  std::string column, field;
  bool is_updated = true;

  const std::string& source() const { return field.empty() ? column : field; }

  /// The keys by which metadata injection sets the members. Without `is_updated` the step has no such option.
  struct Spelling {
    std::string_view column = "UPDATE_LOOKUP", field = "UPDATE_STREAM", is_updated = "UPDATE_FLAG";
  };
  static void declare_list(Declaration& o, std::vector<ColumnValue>& values, const Spelling& spelling);
};

/// What an incoming row asks for.
enum class Action : std::uint8_t {
  None,
  Insert,
  InsertIfMissing,
  InsertOrUpdate,
  Update,
  Delete,
  Check,  ///< It only has to find a row.
};

/// Insert/Update, Update, Delete and Synchronize after merge are each a few of these rules.
struct RowRules {
  std::vector<KeyCondition> key;
  std::vector<ColumnValue> values;

  Action action = Action::None;
  /// Instead of `action`: each row's own, as an Integer column.
  std::function<Column(const Batch& in)> actions;
  /// Whether the stored row is read first, so that a missing one is noticed and an unchanged one is not written.
  bool looks_up = true;
  bool ignores_missing = false;
  std::string found_field;  ///< A Boolean field to add.
  bool passes_on_rejects = false;

  bool may_insert() const { return actions || (action >= Action::Insert && action <= Action::InsertOrUpdate); }
  FieldUse fields() const;
  Schema output_fields(const Schema& in, const std::string& step) const;
  std::vector<Ddl> missing_ddl(const TargetOptions& target, StepContext& context, const Schema& in) const;
};

/// A step that writes each row to one table by RowRules.
class RowWriterStep : public Step {
 protected:
  explicit RowWriterStep(std::string_view error_code) : error_code_(error_code) {}

  void check() override;
  Effect effect() const override { return Effect::Undoable; }
  FieldUse needs(const FieldUse& following) const override { return own_fields().add(following); }
  Schema fields(const InputFields& in) override { return rules_.output_fields(in.main(), context().name()); }
  std::vector<Ddl> missing_ddl(const InputFields& in) override;
  void start() override { context().database(target_.connection); }
  Task<> run(Hops& hops) override;

  virtual FieldUse own_fields() const { return rules_.fields(); }
  /// Called when the first row comes.
  virtual std::unique_ptr<RoundWriter> bind(const Schema& in, bool handles_errors) = 0;
  std::unique_ptr<RoundWriter> writer_for(RowRules rules, const Schema& in, bool handles_errors) const;

  TargetOptions target_;
  RowRules rules_;

 private:
  std::string_view error_code_;
};

}  // namespace samovar::keyed
