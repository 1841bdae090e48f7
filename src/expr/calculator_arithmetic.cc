#include "expr/calculator_arithmetic.h"

#include <cmath>

#include "base/ascii.h"
#include "expr/conversion.h"
#include "expr/function.h"
#include "expr/library/arithmetic.h"
#include "expr/library/rounding.h"
#include "expr/library/strings.h"

namespace samovar::expr::calculator {
namespace {

Type type_of(const Calculation& calculation, std::size_t index) { return operand(calculation, index).field.type; }

std::vector<Expr> operands_as(Type type, const Calculation& calculation, std::size_t count) {
  std::vector<Expr> values;
  for (std::size_t index = 0; index < count; ++index) values.push_back(converted(operand(calculation, index), type));
  return values;
}

/// The first `count` operands in A's type; but an Integer A takes the type of one with decimals, which Kettle rounds.
std::vector<Expr> numbers(const Calculation& calculation, std::size_t count) {
  Type type = type_of(calculation, 0);
  if (!is_numeric(type)) {
    throw Error("the function needs a number, but {} is of type {}", shown(calculation.operands[0]), name_of(type));
  }
  for (std::size_t index = 1; index < count && type == Type::Integer; ++index) {
    if (is_numeric(type_of(calculation, index))) type = type_of(calculation, index);
  }
  return operands_as(type, calculation, count);
}

Expr tidied(const Expr& value) { return value.type() == Type::BigNumber ? call(whole_if_possible, {value}) : value; }
Expr times(const Expr& a, const Expr& b) {
  if (a.type() != Type::BigNumber) return multiply(a, b);
  return call([](const Decimal& x, const Decimal& y) { return whole_if_possible(x * y); }, {a, b});
}

Expr over(const Expr& a, const Expr& b, const Variables& variables) {
  const auto digits = ascii::integer(variables.get("KETTLE_BIGDECIMAL_DIVISION_PRECISION"));
  if (a.type() != Type::BigNumber || digits.value_or(0) <= 0) return tidied(divide(a, b));
  const RoundingMode mode =
      rounding_mode_named(variables.get("KETTLE_BIGDECIMAL_DIVISION_ROUNDING_MODE")).value_or(kHalfEven);
  return tidied(call(quotient_of_digits, {a, b, integer(*digits), integer(mode)}));
}

/// The root of a Number, in `type`.
Expr root_as(Type type, const Expr& square) {
  const auto root = [](double value) {
    if (!(value >= 0)) throw Error("{} has no square root", value);
    return std::sqrt(value);
  };
  return converted(call(root, {square}), type);
}

}  // namespace

Operand operand(const Calculation& calculation, std::size_t index) {
  if (calculation.operands[index].empty()) throw Error("the function needs field {}", "ABC"[index]);
  return calculation.fields[calculation.operands[index]];
}

Expr sum(const Calculation& calculation, std::size_t terms) {
  const Type type = type_of(calculation, 0);
  if (type == Type::String) return joined(operands_as(type, calculation, terms));
  const bool is_logical = type == Type::Boolean;
  const std::vector<Expr> values = is_logical ? operands_as(type, calculation, terms) : numbers(calculation, terms);
  Expr total = values.front();
  for (const Expr& value : std::span(values).subspan(1)) {
    total = is_logical ? call([](bool a, bool b) noexcept { return a || b; }, {total, value}) : add(total, value);
  }
  return total;
}

Expr difference(const Calculation& calculation) {
  const auto values =
      is_numeric(type_of(calculation, 0)) ? numbers(calculation, 2) : operands_as(Type::Integer, calculation, 2);
  return subtract(values[0], values[1]);
}

Expr product(const Calculation& calculation) {
  for (const std::size_t text : {0, 1}) {
    if (type_of(calculation, text) != Type::String || !is_numeric(type_of(calculation, 1 - text))) continue;
    const auto repeated = [](Text part, std::int64_t count, Buffer& out) { repeat(part, count < 0 ? 1 : count, out); };
    return call(repeated, {converted(operand(calculation, text), Type::String),
                           converted(operand(calculation, 1 - text), Type::Integer)});
  }
  const auto values = numbers(calculation, 2);
  return times(values[0], values[1]);
}

Expr square(const Calculation& calculation) {
  const Expr value = numbers(calculation, 1)[0];
  return times(value, value);
}

Expr ratio(const Calculation& calculation, std::int64_t factor) {
  const auto values = numbers(calculation, 2);
  const Expr dividend = factor == 1 ? values[0] : times(converted(integer(factor), values[0].type()), values[0]);
  const Expr result = over(dividend, values[1], calculation.variables);
  const bool truncates = type_of(calculation, 0) == Type::Integer && calculation.result.type == Type::Integer;
  return truncates ? rounded(result, integer(0), integer(kDown)) : result;
}

Expr changed_by_percent(const Calculation& calculation, Expr (*change)(const Expr&, const Expr&)) {
  const auto values = numbers(calculation, 2);
  return change(values[0],
                over(times(values[0], values[1]), converted(integer(100), values[0].type()), calculation.variables));
}

Expr sum_with_product(const Calculation& calculation) {
  const auto values = numbers(calculation, 3);
  return add(values[0], times(values[1], values[2]));
}

Expr square_root(const Calculation& calculation) {
  const Expr value = numbers(calculation, 1)[0];
  return root_as(value.type(), converted(value, Type::Number));
}

Expr hypotenuse(const Calculation& calculation) {
  const auto values = numbers(calculation, 2);
  const Expr a = converted(values[0], Type::Number), b = converted(values[1], Type::Number);
  return root_as(values[0].type(), add(multiply(a, a), multiply(b, b)));
}

Expr rest(const Calculation& calculation) {
  if (!is_numeric(calculation.result.type)) throw Error("a remainder needs a numeric value type");
  const auto values = operands_as(calculation.result.type, calculation, 2);
  return tidied(remainder(values[0], values[1]));
}

Expr magnitude(const Calculation& calculation) { return absolute(numbers(calculation, 1)[0]); }

Expr round(const Calculation& calculation, const Expr& places, const Expr& mode) {
  return rounded(numbers(calculation, 1)[0], places, mode);
}

Expr whole(const Calculation& calculation, double (*on_number)(double), std::int64_t mode) {
  const Expr value = numbers(calculation, 1)[0];
  return value.type() == Type::Number ? call(on_number, {value}) : rounded(value, integer(0), integer(mode));
}

}  // namespace samovar::expr::calculator
