#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/buffer.h"

namespace samovar {

enum class Rounding : std::uint8_t { Up, Down, Ceiling, Floor, HalfUp, HalfDown, HalfEven };

/// A BigNumber: a whole coefficient times 10^-scale, with the arithmetic of Java's BigDecimal. Coefficients that
/// fit 64 bits are held inline, and the rest by mpdecimal. Equality and order ignore the scale.
class Decimal {
 public:
  Decimal() = default;
  explicit Decimal(std::int64_t coefficient, std::int32_t scale = 0) : coefficient_(coefficient), scale_(scale) {}
  /// Plain or scientific notation, as BigDecimal reads it.
  static std::optional<Decimal> parse(std::string_view text);
  /// The digits that Java prints for a finite double, like BigDecimal.valueOf.
  static Decimal from_double(double value);

  std::int32_t scale() const { return scale_; }
  /// The coefficient, if it fits.
  std::optional<std::int64_t> small_coefficient() const { return big_ ? std::nullopt : std::optional(coefficient_); }
  int sign() const;
  double to_double() const;
  /// Truncated; nothing if it is out of range.
  std::optional<std::int64_t> to_integer() const;
  /// With every digit of the scale and no exponent.
  std::string to_plain_string() const;

  Decimal rescaled(std::int32_t scale, Rounding rounding) const;
  /// Without trailing zeros: equal values have the same normal form, and so the same encoding.
  Decimal normalised() const;

  Decimal operator-() const;
  friend Decimal operator+(const Decimal& a, const Decimal& b);
  friend Decimal operator-(const Decimal& a, const Decimal& b);
  friend Decimal operator*(const Decimal& a, const Decimal& b);
  /// Exact if that ends, else 34 digits. Dividing by zero is an Error.
  friend Decimal operator/(const Decimal& a, const Decimal& b);
  friend Decimal operator%(const Decimal& a, const Decimal& b);
  friend std::weak_ordering operator<=>(const Decimal& a, const Decimal& b);
  friend bool operator==(const Decimal& a, const Decimal& b) { return (a <=> b) == 0; }

  /// The form in which a column holds it.
  void encode(Buffer& out) const;
  static Decimal decode(std::string_view bytes);

 private:
  struct Big;
  std::int64_t coefficient_ = 0;
  std::int32_t scale_ = 0;
  std::shared_ptr<const Big> big_;
};

}  // namespace samovar
