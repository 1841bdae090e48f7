#include "expr/compiled.h"
#include "expr/conversion.h"
#include "expr/java/methods.h"
#include "expr/java/operators.h"
#include "expr/library/arithmetic.h"
#include "expr/library/rounding.h"
#include "value/number_format.h"

namespace samovar::expr::java {
namespace {

using Integer = std::int64_t;
using Big = const Decimal&;

Decimal parse_decimal(Text text) {
  auto value = Decimal::parse(text);
  if (!value) throw Error("{} is not a decimal number", shown(text));
  return *std::move(value);
}

Decimal round_to(Big value, Integer places, Integer mode) { return rounded(value, places, mode); }
Decimal quotient_in_own_scale(Big a, Big b, Integer mode) { return quotient(a, b, a.scale(), mode); }

Decimal shifted(Big value, Integer places) {
  const Decimal result = value * Decimal(1, rounded(Decimal(), -places, kDown).scale());
  return result.scale() < 0 ? rounded(result, 0, kDown) : result;
}

Decimal power(Big base, Integer exponent) {
  constexpr Integer kMostDigits = 100'000;
  if (exponent < 0 || exponent * precision_of(base) > kMostDigits)
    throw Error("the power {} is out of range", exponent);
  Decimal result(1), square = base;
  for (; exponent > 0; exponent /= 2) {
    if (exponent % 2 != 0) result = result * square;
    if (exponent > 1) square = square * square;
  }
  return result;
}

NumberFormat lenient_format(Text mask) { return NumberFormat(mask, number_symbols(), true); }

Decimal parse_by_mask(Text mask, Text text) {
  auto value = compiled<lenient_format>(mask).parse_decimal(text);
  if (!value) throw Error("{} is not a number in the mask {}", shown(text), shown(mask));
  return *std::move(value);
}

template <Expr (*kOperation)(const Expr&, const Expr&)>
Expr exact(const Parts& parts) {
  return kOperation(parts[0], parts[1]);
}
template <Expr (*kOperation)(const Expr&, const Expr&)>
Expr in_context(const Parts& parts) {
  return call(with_precision, {exact<kOperation>(parts), parts[2], parts[3]});
}
template <Type kType>
Expr as(const Parts& parts) {
  return converted(parts[0], kType);
}
Expr as_int(const Parts& parts) { return fitted("int", as<Type::Integer>(parts)).value(); }
Expr by_mask(const Parts& parts) { return formatted(parts[1], parts[0]); }

Body big(Integer value) { return holding({constant(Value::big_number(Decimal(value)))}); }
Body mode_constant(RoundingMode value) { return holding({integer(value)}); }
Body context(Integer digits) { return holding({integer(digits), integer(kHalfEven)}); }

}  // namespace

std::vector<Method> decimal_methods() {
  return {
      {"new BigDecimal(String)", "BigDecimal", function(parse_decimal)},
      {"new BigDecimal(long)", "BigDecimal", built(as<Type::BigNumber>)},
      {"new BigDecimal(double)", "BigDecimal", function(exact_decimal)},
      {"static BigDecimal.valueOf(long)", "BigDecimal", built(as<Type::BigNumber>)},
      {"static BigDecimal.valueOf(double)", "BigDecimal", built(as<Type::BigNumber>)},
      {"static BigDecimal.valueOf(long,int)", "BigDecimal",
       function([](Integer digits, Integer scale) { return shifted(Decimal(digits), -scale); })},
      {"static BigDecimal.ZERO", "BigDecimal", big(0)},
      {"static BigDecimal.ONE", "BigDecimal", big(1)},
      {"static BigDecimal.TEN", "BigDecimal", big(10)},
      {"BigDecimal.add(BigDecimal)", "BigDecimal", built(exact<add>)},
      {"BigDecimal.add(BigDecimal,MathContext)", "BigDecimal", built(in_context<add>)},
      {"BigDecimal.subtract(BigDecimal)", "BigDecimal", built(exact<subtract>)},
      {"BigDecimal.subtract(BigDecimal,MathContext)", "BigDecimal", built(in_context<subtract>)},
      {"BigDecimal.multiply(BigDecimal)", "BigDecimal", built(exact<multiply>)},
      {"BigDecimal.multiply(BigDecimal,MathContext)", "BigDecimal", built(in_context<multiply>)},
      {"BigDecimal.divide(BigDecimal)", "BigDecimal", function([](Big a, Big b) {
         Decimal result = a / b;
         if (result * b != a)
           throw Error("{} / {} does not end; give divide a scale and a rounding mode", a.to_plain_string(),
                       b.to_plain_string());
         return result;
       })},
      {"BigDecimal.divide(BigDecimal,int)", "BigDecimal", function(quotient_in_own_scale)},
      {"BigDecimal.divide(BigDecimal,RoundingMode)", "BigDecimal", function(quotient_in_own_scale)},
      {"BigDecimal.divide(BigDecimal,int,int)", "BigDecimal", function(quotient)},
      {"BigDecimal.divide(BigDecimal,int,RoundingMode)", "BigDecimal", function(quotient)},
      {"BigDecimal.divide(BigDecimal,MathContext)", "BigDecimal", function(quotient_of_digits)},
      {"BigDecimal.remainder(BigDecimal)", "BigDecimal", built(exact<remainder>)},
      {"BigDecimal.pow(int)", "BigDecimal", function(power)},
      {"BigDecimal.negate()", "BigDecimal", built([](const Parts& parts) { return negate(parts[0]); })},
      {"BigDecimal.abs()", "BigDecimal", built([](const Parts& parts) { return absolute(parts[0]); })},
      {"BigDecimal.max(BigDecimal)", "BigDecimal", function([](Big a, Big b) { return a < b ? b : a; })},
      {"BigDecimal.min(BigDecimal)", "BigDecimal", function([](Big a, Big b) { return b < a ? b : a; })},
      {"BigDecimal.setScale(int)", "BigDecimal", function(round_to, {integer(kUnnecessary)})},
      {"BigDecimal.setScale(int,int)", "BigDecimal", function(round_to)},
      {"BigDecimal.setScale(int,RoundingMode)", "BigDecimal", function(round_to)},
      {"BigDecimal.round(MathContext)", "BigDecimal", function(with_precision)},
      {"BigDecimal.movePointRight(int)", "BigDecimal", function(shifted)},
      {"BigDecimal.movePointLeft(int)", "BigDecimal",
       function([](Big value, Integer places) { return shifted(value, -places); })},
      {"BigDecimal.stripTrailingZeros()", "BigDecimal", function([](Big value) { return value.normalised(); })},
      {"BigDecimal.signum()", "int", function([](Big value) -> Integer { return value.sign(); })},
      {"BigDecimal.scale()", "int", function([](Big value) -> Integer { return value.scale(); })},
      {"BigDecimal.precision()", "int", function(precision_of)},
      {"BigDecimal.toPlainString()", "String", function([](Big value) { return value.to_plain_string(); })},
      {"BigDecimal.doubleValue()", "double", built(as<Type::Number>)},
      {"BigDecimal.longValue()", "long", built(as<Type::Integer>)},
      {"BigDecimal.intValue()", "int", built(as_int)},

      {"static RoundingMode.UP", "RoundingMode", mode_constant(kUp)},
      {"static RoundingMode.DOWN", "RoundingMode", mode_constant(kDown)},
      {"static RoundingMode.CEILING", "RoundingMode", mode_constant(kCeiling)},
      {"static RoundingMode.FLOOR", "RoundingMode", mode_constant(kFloor)},
      {"static RoundingMode.HALF_UP", "RoundingMode", mode_constant(kHalfUp)},
      {"static RoundingMode.HALF_DOWN", "RoundingMode", mode_constant(kHalfDown)},
      {"static RoundingMode.HALF_EVEN", "RoundingMode", mode_constant(kHalfEven)},
      {"static RoundingMode.UNNECESSARY", "RoundingMode", mode_constant(kUnnecessary)},
      {"static BigDecimal.ROUND_UP", "int", mode_constant(kUp)},
      {"static BigDecimal.ROUND_DOWN", "int", mode_constant(kDown)},
      {"static BigDecimal.ROUND_CEILING", "int", mode_constant(kCeiling)},
      {"static BigDecimal.ROUND_FLOOR", "int", mode_constant(kFloor)},
      {"static BigDecimal.ROUND_HALF_UP", "int", mode_constant(kHalfUp)},
      {"static BigDecimal.ROUND_HALF_DOWN", "int", mode_constant(kHalfDown)},
      {"static BigDecimal.ROUND_HALF_EVEN", "int", mode_constant(kHalfEven)},
      {"new MathContext(int)", "MathContext", holding({integer(kHalfUp)})},
      {"new MathContext(int,RoundingMode)", "MathContext", holding()},
      {"static MathContext.DECIMAL32", "MathContext", context(7)},
      {"static MathContext.DECIMAL64", "MathContext", context(16)},
      {"static MathContext.DECIMAL128", "MathContext", context(34)},

      {"new DecimalFormat(String)", "DecimalFormat", holding()},
      {"DecimalFormat.format(long)", "String", built(by_mask)},
      {"DecimalFormat.format(double)", "String", built(by_mask)},
      {"DecimalFormat.format(BigDecimal)", "String", built(by_mask)},
      {"DecimalFormat.parse(String)", "Number", function(parse_by_mask)},
      {"Number.doubleValue()", "double", built(as<Type::Number>)},
      {"Number.longValue()", "long", built(as<Type::Integer>)},
      {"Number.intValue()", "int", built(as_int)},
  };
}

}  // namespace samovar::expr::java
