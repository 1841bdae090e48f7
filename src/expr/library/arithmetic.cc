#include "expr/library/arithmetic.h"

#include <cmath>

#include "expr/function.h"

namespace samovar::expr {
namespace {

using Integer = std::int64_t;

[[noreturn]] void overflow(Integer a, char operation, Integer b) {
  throw Error("{} {} {} does not fit an Integer, and Kettle would wrap it around. Make the first operand a BigNumber",
              a, operation, b);
}

Integer checked_subtract(Integer a, Integer b) {
  Integer result = 0;
  if (__builtin_sub_overflow(a, b, &result)) overflow(a, '-', b);
  return result;
}

Integer checked_divide(Integer a, Integer b) {
  if (b == 0) throw Error("{} cannot be divided by zero", a);
  return b == -1 ? checked_subtract(0, a) : a / b;
}

template <class OnIntegers, class OnNumbers, class OnDecimals>
Expr by_type(std::vector<Expr> operands, OnIntegers on_integers, OnNumbers on_numbers, OnDecimals on_decimals) {
  const Type type = operands.front().type();
  if (type == Type::Integer) return call(Function::inlined(on_integers), std::move(operands));
  if (type == Type::Number) return call(Function::inlined(on_numbers), std::move(operands));
  return call(on_decimals, std::move(operands));
}

}  // namespace

Integer checked_add(Integer a, Integer b) {
  Integer result = 0;
  if (__builtin_add_overflow(a, b, &result)) overflow(a, '+', b);
  return result;
}

Integer checked_multiply(Integer a, Integer b) {
  Integer result = 0;
  if (__builtin_mul_overflow(a, b, &result)) overflow(a, '*', b);
  return result;
}

Expr add(const Expr& a, const Expr& b) {
  return by_type(
      {a, b}, [](Integer x, Integer y) { return checked_add(x, y); }, [](double x, double y) noexcept { return x + y; },
      [](const Decimal& x, const Decimal& y) { return x + y; });
}

Expr subtract(const Expr& a, const Expr& b) {
  return by_type(
      {a, b}, [](Integer x, Integer y) { return checked_subtract(x, y); },
      [](double x, double y) noexcept { return x - y; }, [](const Decimal& x, const Decimal& y) { return x - y; });
}

Expr multiply(const Expr& a, const Expr& b) {
  return by_type(
      {a, b}, [](Integer x, Integer y) { return checked_multiply(x, y); },
      [](double x, double y) noexcept { return x * y; }, [](const Decimal& x, const Decimal& y) { return x * y; });
}

Expr divide(const Expr& a, const Expr& b) {
  return by_type(
      {a, b}, checked_divide, [](double x, double y) noexcept { return x / y; },
      [](const Decimal& x, const Decimal& y) { return x / y; });
}

Expr remainder(const Expr& a, const Expr& b) {
  return by_type(
      {a, b}, +[](Integer x, Integer y) { return y == -1 ? 0 : x - checked_divide(x, y) * y; },
      [](double x, double y) noexcept { return std::fmod(x, y); },
      [](const Decimal& x, const Decimal& y) { return x % y; });
}

Expr negate(const Expr& a) {
  return by_type(
      {a}, +[](Integer x) { return checked_subtract(0, x); }, +[](double x) noexcept { return -x; },
      [](const Decimal& x) { return -x; });
}

Expr absolute(const Expr& a) {
  return by_type(
      {a}, +[](Integer x) { return x < 0 ? checked_subtract(0, x) : x; },
      +[](double x) noexcept { return std::abs(x); }, [](const Decimal& x) { return x.sign() < 0 ? -x : x; });
}

}  // namespace samovar::expr
