#include "steps/keyed/row_rules.h"

#include <algorithm>
#include <utility>

#include "steps/keyed/row_writer.h"

namespace samovar::keyed {

void ColumnValue::declare_list(Declaration& o, std::vector<ColumnValue>& values, const Spelling& spelling) {
  const auto declare = [spelling](Declaration& item, ColumnValue& value) {
    item("name", value.column, "Column", "The table's column.").injected_as(spelling.column);
    item("rename", value.field, "Field", "The value to write; by default the field named like the column.")
        .names(Role::Field)
        .injected_as(spelling.field);
    if (spelling.is_updated.empty()) return;
    item.choice("update", value.is_updated, {{"Y", true}, {"N", false}}, "Update", "With N it is only inserted.")
        .injected_as(spelling.is_updated);
  };
  o.list("lookup/value", values, declare, "Values", "The columns to write.");
}

FieldUse RowRules::fields() const {
  FieldUse used;
  for (const KeyCondition& condition : key) used.add(condition.field).add(condition.second_field);
  for (const ColumnValue& value : values) used.add(value.source());
  return used;
}

Schema RowRules::output_fields(const Schema& in, const std::string& step) const {
  return found_field.empty() ? in : in.plus({.name = found_field, .type = Type::Boolean, .origin = step});
}

std::vector<Ddl> RowRules::missing_ddl(const TargetOptions& target, StepContext& context, const Schema& in) const {
  TargetOptions::Needs needs;
  for (const KeyCondition& condition : key) {
    if (!needs_field(condition.comparator)) continue;
    needs.columns.push_back(column_for(in[in.index_of(condition.field)], condition.column));
    if (!std::ranges::contains(needs.lookup_columns, condition.column))
      needs.lookup_columns.push_back(condition.column);
  }
  for (const ColumnValue& value : values) {
    needs.columns.push_back(column_for(in[in.index_of(value.source())], value.column));
  }
  return target.missing_ddl(context, needs);
}

void RowWriterStep::check() {
  if (rules_.key.empty()) throw Error("it has no keys to find rows by");
  for (auto value = rules_.values.begin(); value != rules_.values.end(); ++value) {
    const auto is_repeated = [&](const ColumnValue& earlier) { return same_name(earlier.column, value->column); };
    if (std::any_of(rules_.values.begin(), value, is_repeated)) {
      throw Error("it writes the column {} twice", shown(value->column));
    }
  }
}

std::vector<Ddl> RowWriterStep::missing_ddl(const InputFields& in) {
  return rules_.missing_ddl(target_, context(), in.main());
}

std::unique_ptr<RoundWriter> RowWriterStep::writer_for(RowRules rules, const Schema& in, bool handles_errors) const {
  return make_row_writer(std::move(rules), target_.open(context()), context(), in, handles_errors);
}

Task<> RowWriterStep::run(Hops& hops) {
  return write_in_rounds(
      hops, context(),
      {.target = target_, .fields = own_fields(), .error_code = error_code_, .bind = [this, &hops](const Schema& in) {
         return bind(in, hops.handles_errors());
       }});
}

}  // namespace samovar::keyed
