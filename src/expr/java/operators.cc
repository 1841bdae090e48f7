#include "expr/java/operators.h"

#include <map>

#include "expr/comparison.h"
#include "expr/function.h"
#include "expr/java/methods.h"
#include "expr/library/arithmetic.h"
#include "expr/library/strings.h"

namespace samovar::expr::java {
namespace {

using Integer = std::int64_t;

Expr truth_of(const Term& term) { return cast(term, "boolean").value(); }

Term conditional(const Term& condition, const Term& a, const Term& b) {
  std::string type = a.type;
  if (a.type == "null" || b.type == "null") {
    type = boxed(a.type == "null" ? b.type : a.type);
  } else if (a.type != b.type && unboxed(a.type) == unboxed(b.type)) {
    type = unboxed(a.type);
  } else if (a.type != b.type && is_arithmetic(a.type) && is_arithmetic(b.type)) {
    type = promoted(a.type, b.type);
  } else if (a.type == "Timestamp") {
    type = b.type;
  }
  return {type, if_else(truth_of(condition), cast(a, type).value(), cast(b, type).value())};
}

/// Unlike Java, it compares two objects by their values.
Expr same(const Term& a, const Term& b) {
  if (a.type == "null" || b.type == "null") return is_null((a.type == "null" ? b : a).value());
  if (is_primitive(a.type) || is_primitive(b.type)) return compared(Comparison::Equal, truth_of(a), truth_of(b));
  const Expr x = a.value(), y = cast(b, a.type).value();
  return coalesce(compared_or_null(Comparison::Equal, x, y), both(is_null(x), is_null(y)));
}

/// No comparison but != holds for a NaN, and -0 equals 0.
Expr compare_numbers(Comparison comparison, const Term& a, const Term& b) {
  const Text type = promoted(a.type, b.type);
  const Parts sides = {cast(a, type).value(), cast(b, type).value()};
  if (is_integral(type)) return compared(comparison, sides[0], sides[1]);
  const auto holds = [comparison](double x, double y) noexcept {
    const unsigned order = (x < y ? 0b001U : 0U) | (x == y ? 0b010U : 0U) | (x > y ? 0b100U : 0U);
    return order == 0 ? comparison == Comparison::NotEqual : (order & std::to_underlying(comparison)) != 0;
  };
  return call(holds, sides);
}

Term shifted(Text symbol, const Term& a, const Term& b) {
  const Text type = promoted(a.type);
  const auto shift = [is_int = type == "int", left = symbol == "<<", logical = symbol == ">>>"](Integer value,
                                                                                                Integer by) noexcept {
    by &= is_int ? 31 : 63;
    const std::uint64_t bits = is_int ? static_cast<std::uint32_t>(value) : static_cast<std::uint64_t>(value);
    return left ? value << by : logical ? static_cast<Integer>(bits >> by) : value >> by;
  };
  return cast({"long", call(shift, {not_null(a), not_null(b)})}, type);
}

std::optional<Term> on_bits(Text symbol, const Term& a, const Term& b) {
  const char bitwise = symbol.size() == 1 && Text("&|^").contains(symbol) ? symbol.front() : '\0';
  const auto combine = [bitwise](Integer x, Integer y) noexcept {
    return bitwise == '&' ? x & y : bitwise == '|' ? x | y : x ^ y;
  };
  if (bitwise != '\0' && unboxed(a.type) == "boolean") {
    return Term("boolean",
                call([combine](bool x, bool y) noexcept { return combine(x, y) != 0; }, {truth_of(a), truth_of(b)}));
  }
  if (!is_integral(a.type) || !is_integral(b.type)) return std::nullopt;
  if (bitwise != '\0') return Term(promoted(a.type, b.type), call(combine, {not_null(a), not_null(b)}));
  return symbol.starts_with("<<") || symbol.starts_with(">>") ? std::optional(shifted(symbol, a, b)) : std::nullopt;
}

Term item(const Term& array, const Term& index) {
  const Expr position = cast(index, "int").value();
  if (array.type == "String[]" && array.items.empty()) {
    Parts arguments = array.parts;
    arguments.push_back(position);
    return {"String", split_item(arguments)};
  }
  if (array.items.empty() || !array.type.ends_with("[]")) throw Error("an item of a {} is not supported", array.type);
  const std::string type =
      array.type == "Object[]" ? array.items.front().type : array.type.substr(0, array.type.size() - 2);
  Parts values;
  for (const Term& each : array.items) values.push_back(cast(each, type).value());
  return {type, choice(call(checked_index, {position, integer(std::ssize(values))}), values)};
}

std::optional<Term> binary(Text symbol, const Term& a, const Term& b) {
  static const std::map<Text, Comparison> kComparisons = {
      {"==", Comparison::Equal},       {"!=", Comparison::NotEqual}, {"<", Comparison::Less},
      {"<=", Comparison::LessOrEqual}, {">", Comparison::Greater},   {">=", Comparison::GreaterOrEqual}};
  static const std::map<Text, Expr (*)(const Expr&, const Expr&)> kArithmetic = {
      {"+", add}, {"-", subtract}, {"*", multiply}, {"/", divide}, {"%", remainder}};

  if (symbol == "[") return item(a, b);
  if (symbol == "&&") return Term("boolean", both(truth_of(a), truth_of(b)));
  if (symbol == "||") return Term("boolean", either(truth_of(a), truth_of(b)));
  if (symbol == "+" && (a.type == "String" || b.type == "String"))
    return Term("String", joined({string_of(a), string_of(b)}));
  const bool are_numbers = is_arithmetic(a.type) && is_arithmetic(b.type);
  if ((symbol == "==" || symbol == "!=") && !(are_numbers && (is_primitive(a.type) || is_primitive(b.type)))) {
    return Term("boolean", symbol == "==" ? same(a, b) : negation(same(a, b)));
  }
  if (are_numbers && kComparisons.contains(symbol))
    return Term("boolean", compare_numbers(kComparisons.at(symbol), a, b));
  if (!are_numbers || !kArithmetic.contains(symbol)) return on_bits(symbol, a, b);
  const Text type = promoted(a.type, b.type);
  return fitted(type, kArithmetic.at(symbol)(cast(a, type).value(), cast(b, type).value()));
}

std::optional<Term> unary(Text symbol, const Term& a) {
  if (symbol == "!") return Term("boolean", negation(truth_of(a)));
  if (!is_arithmetic(a.type)) return std::nullopt;
  if (symbol == "~") return on_bits("^", a, {"int", integer(-1)});
  const Term value = cast(a, promoted(a.type));
  return symbol == "-" ? fitted(value.type, negate(value.value())) : value;
}

}  // namespace

Term operation(Text symbol, std::span<const Term> operands) {
  if (operands.size() == 3) return conditional(operands[0], operands[1], operands[2]);
  if (auto result = operands.size() == 1 ? unary(symbol, operands[0]) : binary(symbol, operands[0], operands[1]))
    return *std::move(result);
  throw Error("the operator {} does not apply to a {}{}", symbol, operands[0].type,
              operands.size() == 1 ? "" : " and a " + operands[1].type);
}

Expr equals(const Term& a, const Term& b) {
  const auto other = assigned(b, boxed(a.type));
  if (!other) return both(is_null(not_null(a)), boolean(false));
  if (a.type != "BigDecimal") return is_true(compared_or_null(Comparison::Equal, not_null(a), other->value()));
  return is_true(call([](const Decimal& x, const Decimal& y) { return x == y && x.scale() == y.scale(); },
                      {not_null(a), other->value()}));
}

Term fitted(Text type, const Expr& value) {
  if (type == "float") return cast({"double", value}, type);
  if (type != "int") return {type, value};
  const auto checked = [](Integer result) {
    if (!std::in_range<std::int32_t>(result)) {
      throw Error("{} does not fit an int, and Kettle would wrap it around. Make an operand a long, as in 1000L",
                  result);
    }
    return result;
  };
  return {type, call(checked, {value})};
}

}  // namespace samovar::expr::java
