#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "expr/expression.h"
#include "value/decimal.h"

namespace samovar::expr {

/// The constants of Java's BigDecimal.ROUND_*, and Kettle's for rounding ties towards positive infinity.
enum RoundingMode : std::int8_t {
  kHalfCeiling = -1,
  kUp,
  kDown,
  kCeiling,
  kFloor,
  kHalfUp,
  kHalfDown,
  kHalfEven,
  kUnnecessary
};

/// The mode of a name in Java's RoundingMode, such as HALF_UP.
std::optional<RoundingMode> rounding_mode_named(std::string_view name);

/// To `places` decimals, or if that is negative to tens, hundreds and so on. An unknown mode is an Error.
Decimal rounded(const Decimal& value, std::int64_t places, std::int64_t mode);
/// It rounds the digits that Java prints, so 2.675 is a tie. The result is never -0.
double rounded(double value, std::int64_t places, std::int64_t mode);
/// A numeric `value`, by Integer `places` and `mode`.
Expr rounded(const Expr& value, const Expr& places, const Expr& mode);

/// Java's Math.round, before it becomes a long.
double nearest_whole(double value) noexcept;

/// The digits of the coefficient.
std::int64_t precision_of(const Decimal& value);
/// To that many significant digits; 0 keeps all.
Decimal with_precision(const Decimal& value, std::int64_t digits, std::int64_t mode);
/// a / b at `places` decimals, rounded once.
Decimal quotient(const Decimal& a, const Decimal& b, std::int64_t places, std::int64_t mode);
/// a / b to that many significant digits, or exactly if that takes no more.
Decimal quotient_of_digits(const Decimal& a, const Decimal& b, std::int64_t digits, std::int64_t mode);
/// Without decimals if they are all zero.
Decimal whole_if_possible(const Decimal& value);
/// Every digit of a finite double, like Java's new BigDecimal(double).
Decimal exact_decimal(double value);

}  // namespace samovar::expr
