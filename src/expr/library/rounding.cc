#include "expr/library/rounding.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/ascii.h"
#include "expr/function.h"
#include "value/powers_of_ten.h"

namespace samovar::expr {
namespace {

constexpr std::int64_t kMaxPlaces = 10'000;

/// Whether rounding adds one to `whole`, the magnitude cut short. `against_half` compares what was cut with a half.
bool rounds_away(std::int64_t mode, bool negative, std::int64_t whole, std::partial_ordering against_half) {
  switch (mode) {
    case kUp: return true;
    case kDown: return false;
    case kCeiling: return !negative;
    case kFloor: return negative;
    default:
      if (against_half != 0) return against_half > 0;
      return mode == kHalfUp || (mode == kHalfCeiling && !negative) || (mode == kHalfEven && whole % 2 != 0);
  }
}

}  // namespace

std::optional<RoundingMode> rounding_mode_named(std::string_view name) {
  constexpr std::array<Text, 8> kNames = {"UP",      "DOWN",      "CEILING",   "FLOOR",
                                          "HALF_UP", "HALF_DOWN", "HALF_EVEN", "UNNECESSARY"};
  const auto* const found = std::ranges::find(kNames, name);
  return found == kNames.end() ? std::nullopt : std::optional(static_cast<RoundingMode>(found - kNames.begin()));
}

Decimal rounded(const Decimal& value, std::int64_t places, std::int64_t mode) {
  if (mode < kHalfCeiling || mode > kUnnecessary) throw Error("there is no rounding mode {}; use -1 to 7", mode);
  if (places < -kMaxPlaces || places > kMaxPlaces)
    throw Error("cannot round to {} places; the limit is {}", places, kMaxPlaces);
  if (mode == kHalfCeiling) mode = value.sign() < 0 ? kHalfDown : kHalfUp;
  const Decimal result = value.rescaled(static_cast<std::int32_t>(places),
                                        mode == kUnnecessary ? Rounding::Down : static_cast<Rounding>(mode));
  if (mode == kUnnecessary && result != value) {
    throw Error("{} has more than {} decimals, and no rounding mode is given", value.to_plain_string(), places);
  }
  return result;
}

double rounded(double value, std::int64_t places, std::int64_t mode) {
  if (!std::isfinite(value)) return value;
  const double magnitude = std::abs(value);
  const bool is_short = places >= 0 && places < 15 && magnitude * kExactPowersOfTen[places] < 1e14;
  if (!is_short || mode < kHalfCeiling || mode > kHalfEven)
    return rounded(Decimal::from_double(value), places, mode).to_double();

  // A decimal of up to 15 digits is what Java prints for the double nearest to it, and dividing two exact doubles
  // gives that double. So comparing with such quotients is comparing the printed digits.
  const double scale = kExactPowersOfTen[places];
  auto whole = static_cast<std::int64_t>(magnitude * scale);
  const auto at = [scale](double units) { return units / scale; };
  if (mode >= kUp && mode <= kFloor) {
    if (at(whole) > magnitude) --whole;
    if (at(whole + 1) <= magnitude) ++whole;
    if (at(whole) == magnitude) return value + 0.0;
  }
  whole += static_cast<int>(rounds_away(mode, value < 0, whole, magnitude <=> at(whole + 0.5)));
  return at(value < 0 ? -whole : whole);
}

Expr rounded(const Expr& value, const Expr& places, const Expr& mode) {
  using Integer = std::int64_t;
  const std::vector arguments = {value, places, mode};
  if (value.type() == Type::Number) {
    return call(Function::inlined([](double x, Integer to, Integer by) { return rounded(x, to, by); }), arguments);
  }
  if (value.type() == Type::BigNumber) {
    return call([](const Decimal& x, Integer to, Integer by) { return rounded(x, to, by); }, arguments);
  }
  const auto round_integer = [](Integer x, Integer to, Integer by) {
    const auto result = to >= 0 ? x : rounded(Decimal(x), to, by).to_integer();
    if (!result) throw Error("{} does not fit an Integer once it is rounded", x);
    return *result;
  };
  return call(round_integer, arguments);
}

double nearest_whole(double value) noexcept {
  const double below = std::floor(value);
  return below + (value - below >= 0.5 ? 1.0 : 0.0);
}

std::int64_t precision_of(const Decimal& value) {
  const std::string digits = (value * Decimal(1, -value.scale())).to_plain_string();
  return std::ranges::count_if(digits, ascii::is_digit);
}

Decimal with_precision(const Decimal& value, std::int64_t digits, std::int64_t mode) {
  const std::int64_t surplus = precision_of(value) - digits;
  return digits <= 0 || surplus <= 0 ? value : rounded(value, value.scale() - surplus, mode);
}

Decimal quotient(const Decimal& a, const Decimal& b, std::int64_t places, std::int64_t mode) {
  const Decimal unit(1, rounded(Decimal(), places, kDown).scale());
  const Decimal step = b * unit;
  const Decimal rest = a % step;
  const auto magnitude = [](const Decimal& x) { return x.sign() < 0 ? -x : x; };
  // A quarter, a half or three quarters rounds as the true fraction does.
  const auto against_half = magnitude(rest + rest) <=> magnitude(step);
  const int hundredths = against_half < 0 ? 25 : against_half == 0 ? 50 : 75;
  const Decimal fraction(hundredths * rest.sign() * b.sign(), 2);
  return rounded(((a - rest) / step + fraction) * unit, places, mode);
}

Decimal quotient_of_digits(const Decimal& a, const Decimal& b, std::int64_t digits, std::int64_t mode) {
  const Decimal estimate = a / b;
  if (digits <= 0 || estimate * b == a) return with_precision(estimate, digits, mode);
  return quotient(a, b, digits - precision_of(estimate) + estimate.scale(), mode);
}

Decimal whole_if_possible(const Decimal& value) {
  if (value.scale() == 0) return value;
  if (const auto digits = value.small_coefficient(); digits && value.scale() > 0 && *digits % 10 != 0) return value;
  const Decimal whole = value.rescaled(0, Rounding::Down);
  return whole == value ? whole : value;
}

Decimal exact_decimal(double value) {
  if (!std::isfinite(value)) throw Error("{} cannot be a BigNumber", value);
  int exponent = 0;
  std::frexp(value, &exponent);
  return whole_if_possible(Decimal::parse(fmt::format("{:.{}f}", value, std::max(0, 53 - exponent)))->normalised());
}

}  // namespace samovar::expr
