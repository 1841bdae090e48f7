#include <algorithm>
#include <array>

#include "base/ascii.h"
#include "base/regex.h"
#include "engine/entry.h"
#include "engine/result_rows.h"
#include "value/convert.h"
#include "value/java_number.h"

namespace samovar {
namespace {

enum class Kind : std::uint8_t { Text, Number, Date, Boolean };
enum class Test : std::uint8_t { Equal, Contains, StartsWith, EndsWith, Matches, InList, Less, Greater, Between };

struct Condition {
  Test test = Test::Equal;
  bool negated = false;
  bool operator==(const Condition&) const = default;
};

constexpr auto kTextConditions = std::to_array<std::pair<std::string_view, Condition>>({
    {"equal", {Test::Equal}},
    {"different", {Test::Equal, true}},
    {"contains", {Test::Contains}},
    {"notcontains", {Test::Contains, true}},
    {"startswith", {Test::StartsWith}},
    {"notstatwith", {Test::StartsWith, true}},
    {"endswith", {Test::EndsWith}},
    {"notendwith", {Test::EndsWith, true}},
    {"regexp", {Test::Matches}},
    {"inlist", {Test::InList}},
    {"notinlist", {Test::InList, true}},
});

constexpr auto kOrderConditions = std::to_array<std::pair<std::string_view, Condition>>({
    {"equal", {Test::Equal}},
    {"different", {Test::Equal, true}},
    {"smaller", {Test::Less}},
    {"smallequal", {Test::Greater, true}},
    {"greater", {Test::Greater}},
    {"greaterequal", {Test::Less, true}},
    {"between", {Test::Between}},
    {"inlist", {Test::InList}},
    {"notinlist", {Test::InList, true}},
});

/// As Java splits it: empty items at the end are dropped.
std::vector<std::string_view> items_of(std::string_view list) {
  if (list.empty()) return {list};
  std::vector<std::string_view> items = ascii::split(list, ',');
  while (!items.empty() && items.back().empty()) items.pop_back();
  for (std::string_view& item : items) item = ascii::trimmed(item);
  return items;
}

/// The name in ${NAME} or %%NAME%%.
std::string_view bare_name(std::string_view reference) {
  reference = ascii::trimmed(reference);
  if (reference.starts_with("${") || reference.starts_with("%%")) reference.remove_prefix(2);
  reference.remove_suffix(reference.ends_with('}') ? 1 : reference.ends_with("%%") ? 2 : 0);
  return reference;
}

class SimpleEvaluation : public Entry {
  void declare(Declaration& o) override {
    o.choice("valuetype", from_variable_, {{"field", false}, {"variable", true}}, "Evaluate",
             "A field of the first result row, or a variable.");
    o("fieldname", field_, "Field", "The field to test.").variables();
    o("variablename", variable_, "Variable", "Its name, or any text with variables in it.");
    o("successwhenvarset", tests_presence_, "Success when variable set", "Test only that the variable exists.");
    o.choice("fieldtype", kind_,
             {{"string", Kind::Text}, {"number", Kind::Number}, {"datetime", Kind::Date}, {"boolean", Kind::Boolean}},
             "Type", "How the value is read and compared.");
    o("mask", mask_, "Mask", "The format of dates.").variables();
    o.choice("successcondition", text_condition_, kTextConditions, "Condition for a string", "When it succeeds.");
    o.choice("successnumbercondition", order_condition_, kOrderConditions, "Condition for a number or date",
             "When it succeeds.");
    o.choice("successbooleancondition", wanted_, {{"true", true}, {"false", false}}, "Condition for a boolean",
             "The value for which it succeeds.");
    o("comparevalue", operand_, "Value", "What to compare with. A list has commas between its items.").variables();
    o("minvalue", minimum_, "Minimum", "The least value that is between.").variables();
    o("maxvalue", maximum_, "Maximum", "The greatest value that is between.").variables();
  }

  void run(Result& result) override {
    if (!from_variable_) {
      const ResultRows rows(result.rows);
      if (rows.size() == 0) throw Error("there is no result row whose field {} could be tested", shown(field_));
      result.success = holds_for(text_of(rows[0], field_));
      return;
    }
    if (variable_.empty()) throw Error("no variable is named to test");
    const Variables& variables = context().variables();
    const bool is_set = variables.find(bare_name(variable_)).has_value();
    if (tests_presence_) {
      result.success = is_set;
      return;
    }
    const bool is_bare = variable_.find_first_of("}]") == std::string::npos && !variable_.contains("%%");
    const std::string value = variables.substitute(is_bare ? "${" + variable_ + "}" : variable_);
    const bool tests_emptiness = kind_ == Kind::Text && text_condition_ == Condition{Test::Equal} && operand_.empty();
    result.success = holds_for(value) || (tests_emptiness && !is_set && value.find_first_of("$%") != std::string::npos);
  }

  bool holds_for(const std::string& value) const {
    if (kind_ == Kind::Text) return text_passes(value) != text_condition_.negated;
    if (kind_ != Kind::Boolean) return order_passes(quantity(value)) != order_condition_.negated;
    if (value.empty()) throw Error("the value is empty, so it is neither true nor false");
    return (ascii::is_yes(value) || value == "1") == wanted_;
  }

  bool text_passes(const std::string& value) const {
    switch (text_condition_.test) {
      case Test::Contains: return value.contains(operand_);
      case Test::StartsWith: return value.starts_with(operand_);
      case Test::EndsWith: return value.ends_with(operand_);
      case Test::Matches: return Regex(operand_).matches(value);
      case Test::InList: return std::ranges::contains(items_of(operand_), std::string_view(value));
      default: return value == operand_;
    }
  }

  bool order_passes(double value) const {
    switch (order_condition_.test) {
      case Test::Less: return value < quantity(operand_);
      case Test::Greater: return value > quantity(operand_);
      case Test::InList:
        return std::ranges::any_of(items_of(operand_), [&](std::string_view item) { return quantity(item) == value; });
      case Test::Between:
        if (quantity(minimum_) >= quantity(maximum_)) {
          throw Error("the minimum {} is not below the maximum {}", shown(minimum_), shown(maximum_));
        }
        return value >= quantity(minimum_) && value <= quantity(maximum_);
      default: return value == quantity(operand_);
    }
  }

  /// A number, or a date's milliseconds.
  double quantity(std::string_view text) const {
    if (kind_ == Kind::Number) {
      if (const auto number = parse_java_double(text)) return *number;
      throw Error("{} is not a number", shown(text));
    }
    const Field format{.type = Type::Date, .mask = mask_.empty() ? "M/d/yy h:mm a" : mask_, .lenient_date = true};
    const Value date = Parser(format).parse(text);
    if (date.is_null()) throw Error("a date to compare is empty");
    return static_cast<double>(date.date());
  }

  bool from_variable_ = false, tests_presence_ = false, wanted_ = true;
  std::string field_, variable_, mask_, operand_, minimum_, maximum_;
  Kind kind_ = Kind::Text;
  Condition text_condition_, order_condition_;
};

const RegisterEntry<SimpleEvaluation> kType({
    .id = "SIMPLE_EVAL",
    .name = "Simple evaluation",
    .category = "Conditions",
    .help = "Succeeds if a variable, or a field of the first result row, meets a condition.",
});

}  // namespace
}  // namespace samovar
