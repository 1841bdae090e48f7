#include <array>
#include <cmath>
#include <numbers>

#include "expr/formula/functions.h"
#include "expr/library/arithmetic.h"
#include "expr/library/rounding.h"

namespace samovar::expr::formula {
namespace {

/// A function on doubles, whose result keeps every binary digit.
template <auto kFunction>
Term real(Arguments a) {
  return call(exact_decimal, {finite(call_with(kFunction, a))});
}

Term logarithm(Arguments a) {
  return call(exact_decimal,
              {finite(call_with([](double x, double base) { return std::log(x) / std::log(base); }, a, {number(10)}))});
}

Decimal modulo(const Decimal& a, const Decimal& b) {
  const Decimal rest = a % b;
  return rest.sign() * b.sign() < 0 ? rest + b : rest;
}

template <int kParity>
Decimal away_to_parity(const Decimal& value) {
  const Decimal whole = rounded(value, 0, kUp);
  return std::abs((whole % Decimal(2)).sign()) == kParity ? whole : whole + Decimal(value.sign() < 0 ? -1 : 1);
}

Expr fold(Arguments a, const Function& combine, bool text_is_zero = false) {
  std::optional<Expr> result;
  for (const Term& term : a) {
    const Expr value =
        text_is_zero ? if_else(fails(term.number()), constant(Value::big_number({})), term.number()) : term.number();
    result = result ? combine({*result, value}) : value;
  }
  return result.value_or(integer(0));
}

Decimal plus(const Decimal& a, const Decimal& b) { return a + b; }
Decimal larger(const Decimal& a, const Decimal& b) noexcept { return a < b ? b : a; }
Decimal smaller(const Decimal& a, const Decimal& b) noexcept { return b < a ? b : a; }

template <auto kCombine, bool kTextIsZero = false>
Term folded(Arguments a) {
  return fold(a, kCombine, kTextIsZero);
}

template <bool kTextIsZero>
Term average(Arguments a) {
  return Term::ratio(fold(a, plus, kTextIsZero), Term(integer(std::ssize(a))).number());
}

Term variance(Arguments a) {
  const Expr mean = average<false>(a).real();
  Expr squares = number(0);
  for (const Term& term : a) {
    const Expr deviation = subtract(term.real(), mean);
    squares = add(squares, multiply(deviation, deviation));
  }
  return call(exact_decimal, {divide(squares, number(static_cast<double>(a.size() - 1)))});
}

constexpr auto kNumberFunctions = std::to_array<Definition>({
    {"ABS", 1, 1, [](Arguments a) -> Term { return absolute(a[0].number()); }},
    {"INT", 1, 1, [](Arguments a) -> Term { return a[0].floor(); }},
    {"MOD", 2, 2, lifted<modulo>},
    {"EVEN", 1, 1, lifted<away_to_parity<0>>},
    {"ODD", 1, 1, lifted<away_to_parity<1>>},
    {"ISEVEN", 1, 1, lifted<[](std::int64_t x) noexcept { return x % 2 == 0; }>},
    {"ISODD", 1, 1, lifted<[](std::int64_t x) noexcept { return x % 2 != 0; }>},
    {"VALUE", 1, 1, [](Arguments a) -> Term { return a[0].number(); }},
    {"N", 1, 1, folded<plus, true>},
    {"SUM", 1, kAny, folded<plus>},
    {"SUMA", 1, kAny, folded<plus, true>},
    {"MAX", 0, kAny, folded<larger>},
    {"MAXA", 0, kAny, folded<larger, true>},
    {"MIN", 0, kAny, folded<smaller>},
    {"MINA", 0, kAny, folded<smaller, true>},
    {"AVERAGE", 1, kAny, average<false>},
    {"AVERAGEA", 1, kAny, average<true>},
    {"VAR", 2, kAny, variance},
    {"PI", 0, 0, [](Arguments) -> Term { return number(std::numbers::pi); }},
    {"POWER", 2, 2, real<[](double x, double y) { return std::pow(x, y); }>},
    {"SQRT", 1, 1, real<[](double x) { return std::sqrt(x); }>},
    {"EXP", 1, 1, real<[](double x) { return std::exp(x); }>},
    {"LN", 1, 1, real<[](double x) { return std::log(x); }>},
    {"LOG", 1, 2, logarithm},
    {"LOG10", 1, 1, real<[](double x) { return std::log10(x); }>},
    {"SIN", 1, 1, real<[](double x) { return std::sin(x); }>},
    {"COS", 1, 1, real<[](double x) { return std::cos(x); }>},
    {"ASIN", 1, 1, real<[](double x) { return std::asin(x); }>},
    {"ACOS", 1, 1, real<[](double x) { return std::acos(x); }>},
    {"ACOSH", 1, 1, real<[](double x) { return std::acosh(x); }>},
    {"ATAN", 1, 1, real<[](double x) { return std::atan(x); }>},
    {"ATAN2", 2, 2, real<[](double y, double x) { return std::atan2(y, x); }>},
});

}  // namespace

std::span<const Definition> number_functions() { return kNumberFunctions; }

}  // namespace samovar::expr::formula
