#include "steps/validation/validation.h"

#include <algorithm>

#include "base/ascii.h"
#include "base/regex.h"
#include "expr/comparison.h"
#include "expr/conversion.h"
#include "expr/function.h"
#include "expr/library/strings.h"
#include "steps/constant_value.h"
#include "value/key_index.h"
#include "value/text.h"

namespace samovar {

using expr::Comparison;
using expr::Expr;
using expr::Text;

void Validation::declare(Declaration& o) {
  o("name", constants_.name, "Field", "The field to validate.").names(Role::Field).injected_as("FIELD_NAME");
  o("validation_name", name_, "Name", "What the validation is called.").injected_as("NAME");
  o("error_code", code_, "Error code", "Replaces the codes KVD001 to KVD015.").variables().injected_as("ERROR_CODE");
  o("error_description", description_, "Error description", "Replaces the message.")
      .variables()
      .injected_as("ERROR_CODE_DESCRIPTION");
  o("null_allowed", allows_null_, "Null allowed", "A NULL passes, and skips the tests on values.")
      .injected_as("NULL_ALLOWED");
  o("only_null_allowed", needs_null_, "Only null allowed", "Any value fails.").injected_as("ONLY_NULL_ALLOWED");
  o("only_numeric_allowed", needs_digits_, "Only numeric", "A text may hold only the digits 0 to 9.")
      .injected_as("ONLY_NUMERIC_ALLOWED");
  o("data_type", constants_.type, "Data type", "The type of the limits and allowed values.").injected_as("DATA_TYPE");
  o("data_type_verified", verifies_type_, "Verify data type", "The field must be of that type.")
      .injected_as("DATA_TYPE_VERIFIED");
  o("conversion_mask", constants_.mask, "Mask", "How the limits and allowed values are written.")
      .injected_as("CONVERSION_MASK");
  o("decimal_symbol", constants_.decimal_symbol, "Decimal symbol", "Goes with the mask.").injected_as("DECIMAL_SYMBOL");
  o("grouping_symbol", constants_.grouping_symbol, "Grouping symbol", "Goes with the mask.")
      .injected_as("GROUPING_SYMBOL");
  o("min_length", shortest_, "Minimum length", "Of the value as text.").injected_as("MIN_LENGTH");
  o("max_length", longest_, "Maximum length", "Of the value as text.").injected_as("MAX_LENGTH");
  o("min_value", least_, "Minimum value", "It is itself allowed.").variables().injected_as("MIN_VALUE");
  o("max_value", greatest_, "Maximum value", "It is itself allowed.").variables().injected_as("MAX_VALUE");
  o("start_string", start_, "Expected start", "The text must start with it.").variables().injected_as("START_STRING");
  o("end_string", end_, "Expected end", "The text must end with it.").variables().injected_as("END_STRING");
  o("start_string_not_allowed", wrong_start_, "Forbidden start", "The text must not start with it.")
      .variables()
      .injected_as("START_STRING_NOT_ALLOWED");
  o("end_string_not_allowed", wrong_end_, "Forbidden end", "The text must not end with it.")
      .variables()
      .injected_as("END_STRING_NOT_ALLOWED");
  o("regular_expression", pattern_, "Expected pattern", "A regular expression that the whole text must match.")
      .variables()
      .injected_as("REGULAR_EXPRESSION_EXPECTED");
  o("regular_expression_not_allowed", wrong_pattern_, "Forbidden pattern", "One that it must not match.")
      .variables()
      .injected_as("REGULAR_EXPRESSION_NOT_ALLOWED");
  o("is_sourcing_values", is_sourced_, "Read allowed values", "They come from another step.")
      .injected_as("SOURCING_VALUES");
  o("sourcing_step", source_step_, "Step to read from", "It is read to its end first.")
      .names(Role::LookupStep)
      .injected_as("SOURCING_STEP_NAME");
  o("sourcing_field", source_field_, "Field to read from", "It holds the allowed values.")
      .injected_as("SOURCING_FIELD");
  o.list(
      "allowed_value/value", listed_,
      [](Declaration& item, std::string& value) { item(".", value, "Value", "An allowed value.").variables(); },
      "Allowed values", "If there are any, the field must hold one of them.");
}

Value Validation::parse(const std::string& text) const {
  if (text.empty()) return {};
  if (constants_.type == Type::None)
    throw Error("the validation of {} needs a data type for its limits and values", shown(field()));
  return value_from_text(constants_, text);
}

void Validation::start() {
  if (is_sourced_ && (source_step_.empty() || source_field_.empty())) {
    throw Error("the validation of {} needs the step and field from which to read allowed values", shown(field()));
  }
  least_value_ = parse(least_);
  greatest_value_ = parse(greatest_);
  ColumnBuilder values(constants_.type);
  for (const std::string& text : listed_) values.add(parse(text));
  allow(constants_, values.finish());
  for (const std::string& pattern : {pattern_, wrong_pattern_}) const Regex well_formed(pattern);
}

void Validation::allow(const Field& field, const Column& values) {
  allowed_field_ = field;
  allowed_ = values;
}

Expr Validation::is_allowed(const expr::Operand& operand) const {
  const Type type = expr::type_to_compare(operand.field.type, allowed_field_.type);
  const auto key_of = [&](const expr::Operand& side) {
    const Expr value = side.field.type == type ? side.value : expr::converted(side, type);
    return type == Type::String && operand.field.ignore_case ? expr::call(text::append_lower, {value}) : value;
  };
  const auto index = std::make_shared<KeyIndex>();
  if (allowed_.size() > 0) {
    const Batch list(Schema({allowed_field_}), {allowed_}, allowed_.size());
    Rejects rejects;
    const Column keys =
        key_of({allowed_field_, expr::slot(0, allowed_field_.type)}).evaluate(expr::Frame(list, rejects));
    rejects.raise();
    index->insert(Keys(std::span(&keys, 1), keys.size()));
  }
  const auto find = [index](std::span<const Column> values, std::size_t rows, Rejects&) {
    ColumnBuilder found(Type::Boolean, rows);
    for (const Row id : index->find(Keys(values, rows))) found.add_boolean(id != kNoRow);
    return found.finish();
  };
  return expr::apply(find, Type::Boolean, {key_of(operand)}, false);
}

std::vector<Rule> Validation::bind(const Schema& in) const {
  const expr::Operand operand = expr::field_of(in, field());
  const Expr text = expr::converted(operand, Type::String);
  const Expr is_null = expr::counts_as_null(operand.value);
  std::vector<Rule> rules;
  const auto forbid = [&](const Expr& broken, int number, std::string complaint) {
    rules.push_back({broken, text, field(), code_.empty() ? fmt::format("KVD{:03}", number) : code_,
                     std::move(complaint), description_});
  };
  const auto forbid_value = [&](const Expr& broken, int number, std::string complaint) {
    forbid(both(negation(is_null), broken), number, std::move(complaint));
  };
  const auto length_is = [&](Comparison comparison, int limit) {
    return compared(comparison, expr::call(expr::length_of, {text}), expr::integer(limit));
  };
  const auto value_is = [&](Comparison comparison, const Value& limit) {
    return compared(comparison, operand, {constants_, expr::constant(limit)});
  };
  const auto text_is = [&](bool (*test)(Text, Text), Text other) {
    return expr::call(test, {text, expr::string(other)});
  };
  const auto starts = [](Text whole, Text part) { return whole.starts_with(part); };
  const auto ends = [](Text whole, Text part) { return whole.ends_with(part); };

  if (!allows_null_) forbid(is_null, 1, "is not allowed");
  if (needs_null_) forbid(negation(is_null), 15, "is not NULL");
  if (verifies_type_ && constants_.type != Type::None && constants_.type != operand.field.type) {
    forbid(expr::boolean(true), 4,
           fmt::format("is of type {}, not {}", name_of(operand.field.type), name_of(constants_.type)));
  }
  if (shortest_ >= 0)
    forbid_value(length_is(Comparison::Less, shortest_), 3, fmt::format("is shorter than {}", shortest_));
  if (longest_ >= 0)
    forbid_value(length_is(Comparison::Greater, longest_), 2, fmt::format("is longer than {}", longest_));
  if (!least_value_.is_null()) forbid_value(value_is(Comparison::Less, least_value_), 5, "is less than " + least_);
  if (!greatest_value_.is_null())
    forbid_value(value_is(Comparison::Greater, greatest_value_), 6, "is greater than " + greatest_);
  if (is_sourced_ || !listed_.empty())
    forbid_value(negation(is_allowed(operand)), 7, "is not one of the allowed values");
  if (needs_digits_ && !is_numeric(operand.field.type)) {
    forbid_value(expr::call([](Text digits) noexcept { return !std::ranges::all_of(digits, ascii::is_digit); }, {text}),
                 8, "is not made of digits");
  }
  if (!start_.empty()) forbid_value(negation(text_is(starts, start_)), 9, "does not start with " + shown(start_));
  if (!end_.empty()) forbid_value(negation(text_is(ends, end_)), 10, "does not end with " + shown(end_));
  if (!wrong_start_.empty()) forbid_value(text_is(starts, wrong_start_), 11, "starts with " + shown(wrong_start_));
  if (!wrong_end_.empty()) forbid_value(text_is(ends, wrong_end_), 12, "ends with " + shown(wrong_end_));
  if (!pattern_.empty()) forbid_value(negation(text_is(expr::matches, pattern_)), 13, "does not match " + pattern_);
  if (!wrong_pattern_.empty()) forbid_value(text_is(expr::matches, wrong_pattern_), 14, "matches " + wrong_pattern_);
  return rules;
}

}  // namespace samovar
