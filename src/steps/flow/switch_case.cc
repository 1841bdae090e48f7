#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "engine/map_step.h"
#include "expr/conversion.h"
#include "steps/flow/stale_target.h"
#include "value/compare.h"
#include "value/convert.h"
#include "value/text.h"

namespace samovar {
namespace {

struct Case {
  std::string value, target;

  void declare(Declaration& o) {
    o("value", value, "Value", "Empty for NULL.").injected_as("SWITCH_CASE_TARGET.CASE_VALUE");
    o("target_step", target, "Target step", "Where rows with this value go.")
        .names(Role::TargetStep)
        .injected_as("SWITCH_CASE_TARGET.CASE_TARGET_STEP_NAME");
  }
};

class SwitchCase : public StatelessStep {
  /// Places in `targets_`.
  using Targets = std::vector<std::size_t>;

  void declare(Declaration& o) override {
    o("fieldname", field_.name, "Field to switch on", "Its value picks the target.")
        .names(Role::Field)
        .injected_as("FIELD_NAME");
    o("use_contains", contains_, "Use string contains", "The first case whose value is part of the text applies.")
        .injected_as("CONTAINS");
    o("case_value_type", field_.type, "Case value type", "The field and the values are compared in this type.")
        .injected_as("VALUE_TYPE");
    o("case_value_format", field_.mask, "Case value mask", "How the values are written.").injected_as("VALUE_FORMAT");
    o("case_value_decimal", field_.decimal_symbol, "Decimal symbol", "In the values.").injected_as("VALUE_DECIMAL");
    o("case_value_group", field_.grouping_symbol, "Grouping symbol", "In the values.").injected_as("VALUE_GROUP");
    o("default_target_step", default_target_, "Default target step", "Without it, rows that match no case are dropped.")
        .names(Role::TargetStep)
        .injected_as("DEFAULT_TARGET_STEP_NAME");
    o.list("cases/case", cases_, "Cases", "A value may go to several steps, and a step take several values.");
  }

  void start() override {
    if (field_.name.empty()) throw Error("name the field to switch on");
    forget_if_stale(default_target_, context());
  }

  FieldUse needs(const FieldUse& following) const override { return FieldUse(following).add(field_.name); }
  Schema fields(const InputFields& in) override { return in.main(); }

  Schema bind(const Schema& in) override {
    const expr::Operand operand = expr::field_of(in, field_.name);
    Field written = field_;
    if (written.type == Type::None) written.type = operand.field.type;
    if (contains_ && written.type != Type::String)
      throw Error("'Use string contains' needs the case value type String");
    value_ = expr::converted(operand, written.type);

    by_value_.clear();
    values_.clear();
    on_null_.clear();
    const Parser parser(written);
    for (const Case& entry : cases_) {
      if (entry.target.empty()) throw Error("the case {} has no target step", shown(entry.value));
      const Value value = text::trimmed(entry.value).empty() ? Value() : parser.parse(entry.value);
      Buffer scratch;
      if (!value.is_null()) values_.emplace_back(key_of(Column::repeat(written.type, value, 1), 0, scratch));
      include(entry.target, value.is_null() ? on_null_ : by_value_[values_.back()]);
    }
    if (!default_target_.empty()) include(default_target_, otherwise_);
    if (on_null_.empty()) on_null_ = otherwise_;
    return in;
  }

  void include(const std::string& target, Targets& targets) {
    const std::size_t place = std::ranges::find(targets_, target) - targets_.begin();
    if (place == targets_.size()) targets_.push_back(target);
    if (!std::ranges::contains(targets, place)) targets.push_back(place);
  }

  static std::string_view key_of(const Column& values, std::size_t row, Buffer& scratch) {
    scratch.clear();
    if (values.type() == Type::BigNumber) {
      values.decimal(row).normalised().encode(scratch);
    } else {
      scratch.append(values.bytes(row));
    }
    return scratch.view();
  }

  const Targets& targets_of(std::string_view key) const {
    if (contains_) {
      const auto part = std::ranges::find_if(values_, [&](const std::string& value) { return key.contains(value); });
      return part == values_.end() ? otherwise_ : by_value_.at(*part);
    }
    const auto found = by_value_.find(key);
    return found == by_value_.end() ? otherwise_ : found->second;
  }

  std::vector<Routed> route(const Batch& in, Rejects& rejects) const override {
    const Column values = expr::broadcast(value_.evaluate(expr::Frame(in, rejects)), in.rows());
    std::vector<Rows> rows(targets_.size());
    Buffer scratch;
    for (const Row row : rejects.others(in.rows())) {
      for (const std::size_t target :
           counts_as_null(values, row) ? on_null_ : targets_of(key_of(values, row, scratch))) {
        rows[target].push_back(row);
      }
    }
    std::vector<Routed> routed;
    for (std::size_t target = 0; target < targets_.size(); ++target) {
      if (!rows[target].empty()) routed.push_back({targets_[target], in.take(rows[target])});
    }
    return routed;
  }

  Field field_;
  bool contains_ = false;
  std::string default_target_;
  std::vector<Case> cases_;

  expr::Expr value_;
  std::vector<std::string> targets_, values_;
  absl::flat_hash_map<std::string, Targets> by_value_;
  Targets on_null_, otherwise_;
};

const RegisterStep<SwitchCase> kType({
    .id = "SwitchCase",
    .name = "Switch / case",
    .category = "Flow",
    .help = "Sends each row to the steps listed for a field's value.",
});

}  // namespace
}  // namespace samovar
