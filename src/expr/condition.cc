#include "expr/condition.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "base/ascii.h"
#include "base/regex.h"
#include "expr/comparison.h"
#include "expr/compiled.h"
#include "expr/conversion.h"
#include "expr/function.h"
#include "expr/library/strings.h"
#include "model/xml.h"
#include "value/convert.h"
#include "value/java_number.h"

namespace samovar::expr {
namespace {

constexpr int kMaxDepth = 200;
// Both in the order of their enumerations.
constexpr std::array<Text, 7> kLinks = {"-", "OR", "AND", "NOT", "OR NOT", "AND NOT", "XOR"};
constexpr std::array<Text, 15> kTests = {"=",        "<>",          "<",         "<=",          ">",
                                         ">=",       "REGEXP",      "IS NULL",   "IS NOT NULL", "IN LIST",
                                         "CONTAINS", "STARTS WITH", "ENDS WITH", "LIKE",        "TRUE"};
constexpr std::array kComparisons = {Comparison::Equal,       Comparison::NotEqual, Comparison::Less,
                                     Comparison::LessOrEqual, Comparison::Greater,  Comparison::GreaterOrEqual};

std::size_t position_in(std::span<const Text> names, Text name) {
  name = ascii::trimmed(name);
  const auto found = std::ranges::find_if(names, [&](Text known) { return ascii::equal_ignoring_case(known, name); });
  if (found != names.end()) return found - names.begin();
  if (name.empty()) return 0;
  throw Error("a condition has the operator {}; use one of {}", shown(name), fmt::join(names, ", "));
}

/// A constant is saved in Java's spelling, whatever its mask. Only a Timestamp follows its mask.
Value parse_constant(const Field& field, Text text) {
  const Type type = field.type;
  if (type == Type::String) return Value::text(std::string(text));
  text = ascii::trimmed(text);
  if (const auto number = parse_java_double(text); number && type == Type::Number) return Value::number(*number);
  const std::string mask = type == Type::Date ? "yyyy/MM/dd HH:mm:ss.SSS" : type == Type::Timestamp ? field.mask : "";
  try {
    return Parser(Field{.type = type, .mask = mask, .decimal_symbol = ".", .grouping_symbol = ","}).parse(text);
  } catch (const Error& error) {
    throw Error("a condition's constant is malformed: {}. Kettle would compare with NULL; correct the value",
                error.message());
  }
}

/// Items end at a semicolon that follows no backslash.
absl::flat_hash_set<std::string> list_items(Text list) {
  absl::flat_hash_set<std::string> items;
  std::size_t start = 0;
  for (std::size_t at = 0; at <= list.size(); ++at) {
    const bool ends_item = at == list.size() ? at > start : list[at] == ';' && (at == 0 || list[at - 1] != '\\');
    if (!ends_item) continue;
    items.insert(ascii::replaced(list.substr(start, at - start), "\\", ""));
    start = at + 1;
  }
  return items;
}

/// The rest of a LIKE pattern is still a regular expression.
Regex regex_of_like(Text pattern) { return Regex(ascii::replaced(ascii::replaced(pattern, "%", ".*"), "?", ".")); }

}  // namespace

Condition Condition::read(const pugi::xml_node& holder) {
  if (const pugi::xml_node element = xml::child(holder, "condition")) return read_condition(element, 0);
  Condition any;
  for (const pugi::xml_node& key : xml::children(holder, "key")) {
    Condition& part = any.parts_.emplace_back();
    part.link_ = Link::Or;
    part.left_ = xml::text(key, "name");
    part.right_ = xml::text(key, "field");
    part.test_ = read_test(xml::text(key, "condition"));
    part.constant_ = {Field{.type = Type::String}, {}};
    if (std::string text = xml::text(key, "value"); !text.empty()) part.constant_->text = std::move(text);
  }
  return any;
}

Condition::Test Condition::read_test(std::string_view name) { return static_cast<Test>(position_in(kTests, name)); }

Condition Condition::read_condition(const pugi::xml_node& element, int depth) {
  if (depth > kMaxDepth) throw Error("conditions are nested more than {} deep", kMaxDepth);
  Condition condition;
  condition.negated_ = xml::flag(element, "negated");
  condition.link_ = static_cast<Link>(position_in(kLinks, xml::text(element, "operator")));
  for (const pugi::xml_node& part : xml::children(element, "conditions/condition")) {
    condition.parts_.push_back(read_condition(part, depth + 1));
  }
  condition.left_ = xml::text(element, "leftvalue");
  condition.right_ = xml::text(element, "rightvalue");
  condition.test_ = read_test(xml::text(element, "function"));
  if (const pugi::xml_node value = xml::child(element, "value")) {
    const auto size = [&](Text tag) { return static_cast<int>(ascii::integer(xml::text(value, tag)).value_or(-1)); };
    Constant& constant = condition.constant_.emplace();
    constant.field = {.type = type_named(xml::text(value, "type")).value_or(Type::None),
                      .length = size("length"),
                      .precision = size("precision"),
                      .mask = xml::text(value, "mask")};
    if (constant.field.type == Type::None) constant.field.type = Type::String;
    std::string text = xml::text(value, "text");
    if (!text.empty() && !xml::flag(value, "isnull")) constant.text = std::move(text);
  }
  return condition;
}

std::vector<std::string> Condition::fields() const {
  std::vector<std::string> names = {left_, right_};
  for (const Condition& part : parts_) std::ranges::move(part.fields(), std::back_inserter(names));
  std::erase(names, "");
  return names;
}

bool Condition::skips_a_part() const {
  return std::ranges::contains(parts_ | std::views::drop(1), Link::Not, &Condition::link_) ||
         std::ranges::any_of(parts_, &Condition::skips_a_part);
}

Expr Condition::bind(const Schema& schema) const {
  if (empty()) return boolean(false);
  const Expr truth = parts_.empty() ? bind_test(schema) : bind_parts(schema);
  return negated_ ? negation(truth) : truth;
}

Expr Condition::bind_parts(const Schema& schema) const {
  Expr truth = parts_.front().bind(schema);
  for (const Condition& part : std::span(parts_).subspan(1)) {
    const Expr next = part.bind(schema);
    switch (part.link_) {
      case Link::None:
      case Link::And: truth = both(truth, next); break;
      case Link::Or: truth = either(truth, next); break;
      case Link::AndNot: truth = both(truth, negation(next)); break;
      case Link::OrNot: truth = either(truth, negation(next)); break;
      case Link::Xor: truth = compared(Comparison::NotEqual, truth, next); break;
      case Link::Not: break;
    }
  }
  return truth;
}

Operand Condition::right_side(const Schema& schema) const {
  if (!constant_ || !constant_->text) {
    if (!right_.empty()) return field_of(schema, right_);
    if (constant_) return {constant_->field, null(constant_->field.type)};
    const Expr nothing =
        failure(Type::String, fmt::format("the condition on {} has nothing to compare with", shown(left_)));
    return {Field{.type = Type::String}, nothing};
  }
  const Value value = parse_constant(constant_->field, *constant_->text);
  return {constant_->field, value.is_null() ? null(constant_->field.type) : constant(value)};
}

Expr Condition::bind_test(const Schema& schema) const {
  if (test_ == Test::True) return boolean(true);
  const Operand left = field_of(schema, left_);
  if (test_ == Test::IsNull) return counts_as_null(left.value);
  if (test_ == Test::IsNotNull) return negation(counts_as_null(left.value));
  const Operand right = right_side(schema);
  if (test_ < Test::Regexp) return compared(kComparisons[std::to_underlying(test_)], left, right);

  const Expr has_value = negation(counts_as_null(left.value));
  const std::vector texts = {plain_text(left), plain_text(right)};
  switch (test_) {
    case Test::Regexp: return both(has_value, call(matches, texts));
    case Test::Like:
      return both(has_value,
                  call([](Text text, Text pattern) { return compiled<regex_of_like>(pattern).matches(text); }, texts));
    case Test::InList:
      return is_true(call([](Text text, Text list) noexcept { return compiled<list_items>(list).contains(text); },
                          {texts[0], converted(right, Type::String)}));
    case Test::Contains: return is_true(call([](Text text, Text part) noexcept { return text.contains(part); }, texts));
    case Test::StartsWith:
      return is_true(call([](Text text, Text part) noexcept { return text.starts_with(part); }, texts));
    default: return both(has_value, call([](Text text, Text part) noexcept { return text.ends_with(part); }, texts));
  }
}

}  // namespace samovar::expr
