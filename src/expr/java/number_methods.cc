#include <charconv>
#include <cmath>
#include <limits>
#include <numbers>
#include <random>

#include "base/ascii.h"
#include "expr/java/methods.h"
#include "expr/java/operators.h"
#include "expr/library/arithmetic.h"
#include "expr/library/rounding.h"
#include "value/calendar.h"
#include "value/java_number.h"

namespace samovar::expr::java {
namespace {

using Integer = std::int64_t;

template <class Narrow>
Integer parse_whole(Text text, Integer radix) {
  const Text digits = text.starts_with('+') && !text.starts_with("+-") ? text.substr(1) : text;
  Narrow value = 0;
  if (radix < 2 || radix > 36) throw Error("a radix must be from 2 to 36, not {}", radix);
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, static_cast<int>(radix));
  if (error != std::errc() || end != digits.end())
    throw Error("{} is not a whole number of {} bits", shown(text), sizeof value * 8);
  return value;
}

double parse_double(Text text) {
  const auto value = parse_java_double(ascii::trimmed(text));
  if (!value) throw Error("{} is not a number", shown(text));
  return *value;
}

double parse_float(Text text) { return static_cast<float>(parse_double(text)); }
bool parse_boolean(std::optional<Text> text) noexcept { return ascii::equal_ignoring_case(text.value_or(""), "true"); }

template <class Unsigned>
std::string in_radix(Integer value, Integer radix) noexcept {
  std::array<char, 64> digits{};
  return {digits.data(),
          std::to_chars(digits.begin(), digits.end(), static_cast<Unsigned>(value), static_cast<int>(radix)).ptr};
}

Integer larger(Integer a, Integer b) noexcept { return std::max(a, b); }
Integer smaller(Integer a, Integer b) noexcept { return std::min(a, b); }
Integer order(Integer a, Integer b) noexcept { return a < b ? -1 : a > b ? 1 : 0; }
Integer floor_quotient(Integer a, Integer b) {
  if (b == 0) throw Error("{} cannot be divided by zero", a);
  return b > 0 ? floor_div(a, b) : floor_div(checked_multiply(a, -1), checked_multiply(b, -1));
}
Integer floor_rest(Integer a, Integer b) { return a - floor_quotient(a, b) * b; }

double random_fraction(std::optional<bool>) noexcept {
  thread_local std::mt19937_64 random(std::random_device{}());
  return std::uniform_real_distribution()(random);
}

Expr magnitude(const Parts& parts) { return absolute(parts[0]); }
Expr as_text(const Parts& parts) { return string_of({parts[0].type() == Type::Number ? "double" : "long", parts[0]}); }

}  // namespace

std::vector<Method> number_methods() {
  const Body parse_int = function(parse_whole<std::int32_t>, {integer(10)}),
             parse_long = function(parse_whole<Integer>, {integer(10)});
  const Body is_nan = function([](double x) noexcept { return std::isnan(x); }),
             is_infinite = function([](double x) noexcept { return std::isinf(x); });
  const auto real = [](double (*compute)(double)) { return function(compute); };
  const auto real2 = [](double (*compute)(double, double)) { return function(compute); };
  const Body larger_real = real2([](double a, double b) { return std::isnan(a) || a > b ? a : b; });
  const Body smaller_real = real2([](double a, double b) { return std::isnan(a) || a < b ? a : b; });
  using Doubles = std::numeric_limits<double>;
  return {
      {"static Integer.parseInt(String)", "int", parse_int},
      {"static Integer.parseInt(String,int)", "int", function(parse_whole<std::int32_t>)},
      {"static Integer.valueOf(String)", "Integer", parse_int},
      {"static Integer.valueOf(int)", "Integer", holding()},
      {"new Integer(String)", "Integer", parse_int},
      {"new Integer(int)", "Integer", holding()},
      {"static Integer.toString(int)", "String", built(as_text)},
      {"static Integer.toHexString(int)", "String", function(in_radix<std::uint32_t>, {integer(16)})},
      {"static Integer.toBinaryString(int)", "String", function(in_radix<std::uint32_t>, {integer(2)})},
      {"static Integer.compare(int,int)", "int", function(order)},
      {"static Integer.signum(int)", "int", function(order, {integer(0)})},
      {"static Integer.MAX_VALUE", "int", holding({integer(std::numeric_limits<std::int32_t>::max())})},
      {"static Integer.MIN_VALUE", "int", holding({integer(std::numeric_limits<std::int32_t>::min())})},

      {"static Long.parseLong(String)", "long", parse_long},
      {"static Long.parseLong(String,int)", "long", function(parse_whole<Integer>)},
      {"static Long.valueOf(String)", "Long", parse_long},
      {"static Long.valueOf(long)", "Long", holding()},
      {"new Long(String)", "Long", parse_long},
      {"new Long(long)", "Long", holding()},
      {"static Long.toString(long)", "String", built(as_text)},
      {"static Long.toHexString(long)", "String", function(in_radix<std::uint64_t>, {integer(16)})},
      {"static Long.toBinaryString(long)", "String", function(in_radix<std::uint64_t>, {integer(2)})},
      {"static Long.compare(long,long)", "int", function(order)},
      {"static Long.signum(long)", "int", function(order, {integer(0)})},
      {"static Long.MAX_VALUE", "long", holding({integer(std::numeric_limits<Integer>::max())})},
      {"static Long.MIN_VALUE", "long", holding({integer(std::numeric_limits<Integer>::min())})},

      {"static Double.parseDouble(String)", "double", function(parse_double)},
      {"static Double.valueOf(String)", "Double", function(parse_double)},
      {"static Double.valueOf(double)", "Double", holding()},
      {"new Double(String)", "Double", function(parse_double)},
      {"new Double(double)", "Double", holding()},
      {"static Double.toString(double)", "String", built(as_text)},
      {"static Double.isNaN(double)", "boolean", is_nan},
      {"static Double.isInfinite(double)", "boolean", is_infinite},
      {"static Double.isFinite(double)", "boolean", function([](double x) noexcept { return std::isfinite(x); })},
      {"Double.isNaN()", "boolean", is_nan},
      {"Double.isInfinite()", "boolean", is_infinite},
      {"static Double.MAX_VALUE", "double", holding({number(Doubles::max())})},
      {"static Double.MIN_VALUE", "double", holding({number(Doubles::denorm_min())})},
      {"static Double.NaN", "double", holding({number(Doubles::quiet_NaN())})},
      {"static Double.POSITIVE_INFINITY", "double", holding({number(Doubles::infinity())})},
      {"static Double.NEGATIVE_INFINITY", "double", holding({number(-Doubles::infinity())})},
      {"static Float.parseFloat(String)", "float", function(parse_float)},
      {"static Float.valueOf(String)", "Float", function(parse_float)},

      {"static Boolean.TRUE", "Boolean", holding({boolean(true)})},
      {"static Boolean.FALSE", "Boolean", holding({boolean(false)})},
      {"static Boolean.parseBoolean(String?)", "boolean", function(parse_boolean)},
      {"static Boolean.valueOf(String?)", "Boolean", function(parse_boolean)},
      {"static Boolean.valueOf(boolean)", "Boolean", holding()},
      {"new Boolean(String?)", "Boolean", function(parse_boolean)},
      {"new Boolean(boolean)", "Boolean", holding()},
      {"static Boolean.toString(Text)", "String", holding()},
      {"static Character.toString(Text)", "String", holding()},

      {"static Math.PI", "double", holding({number(std::numbers::pi)})},
      {"static Math.E", "double", holding({number(std::numbers::e)})},
      {"static Math.abs(int)", "int",
       built([](const Parts& parts) { return fitted("int", magnitude(parts)).value(); })},
      {"static Math.abs(long)", "long", built(magnitude)},
      {"static Math.abs(double)", "double", built(magnitude)},
      {"static Math.max(int,int)", "int", function(larger)},
      {"static Math.max(long,long)", "long", function(larger)},
      {"static Math.max(double,double)", "double", larger_real},
      {"static Math.min(int,int)", "int", function(smaller)},
      {"static Math.min(long,long)", "long", function(smaller)},
      {"static Math.min(double,double)", "double", smaller_real},
      {"static Math.floorDiv(int,int)", "int", function(floor_quotient)},
      {"static Math.floorDiv(long,long)", "long", function(floor_quotient)},
      {"static Math.floorMod(int,int)", "int", function(floor_rest)},
      {"static Math.floorMod(long,long)", "long", function(floor_rest)},
      {"static Math.toIntExact(long)", "int",
       built([](const Parts& parts) { return fitted("int", parts[0]).value(); })},
      // Java would take a long through float, and lose its last digits.
      {"static Math.round(long)", "long", holding()},
      {"static Math.round(float)", "int",
       built([](const Parts& parts) { return cast({"double", call(nearest_whole, parts)}, "int").value(); })},
      {"static Math.round(double)", "long",
       built([](const Parts& parts) { return cast({"double", call(nearest_whole, parts)}, "long").value(); })},
      {"static Math.floor(double)", "double", real([](double x) { return std::floor(x); })},
      {"static Math.ceil(double)", "double", real([](double x) { return std::ceil(x); })},
      {"static Math.rint(double)", "double", real([](double x) { return std::nearbyint(x); })},
      {"static Math.signum(double)", "double", real([](double x) { return x > 0   ? 1
                                                                          : x < 0 ? -1
                                                                                  : x; })},
      {"static Math.sqrt(double)", "double", real([](double x) { return std::sqrt(x); })},
      {"static Math.cbrt(double)", "double", real([](double x) { return std::cbrt(x); })},
      {"static Math.exp(double)", "double", real([](double x) { return std::exp(x); })},
      {"static Math.log(double)", "double", real([](double x) { return std::log(x); })},
      {"static Math.log10(double)", "double", real([](double x) { return std::log10(x); })},
      {"static Math.sin(double)", "double", real([](double x) { return std::sin(x); })},
      {"static Math.cos(double)", "double", real([](double x) { return std::cos(x); })},
      {"static Math.tan(double)", "double", real([](double x) { return std::tan(x); })},
      {"static Math.asin(double)", "double", real([](double x) { return std::asin(x); })},
      {"static Math.acos(double)", "double", real([](double x) { return std::acos(x); })},
      {"static Math.atan(double)", "double", real([](double x) { return std::atan(x); })},
      {"static Math.toRadians(double)", "double", real([](double x) { return x / 180 * std::numbers::pi; })},
      {"static Math.toDegrees(double)", "double", real([](double x) { return x * 180 / std::numbers::pi; })},
      {"static Math.pow(double,double)", "double", real2([](double x, double y) { return std::pow(x, y); })},
      {"static Math.atan2(double,double)", "double", real2([](double y, double x) { return std::atan2(y, x); })},
      {"static Math.hypot(double,double)", "double", real2([](double x, double y) { return std::hypot(x, y); })},
      {"static Math.random()", "double", function(random_fraction, {each_row()})},
  };
}

}  // namespace samovar::expr::java
