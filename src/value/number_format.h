#pragma once

#include <cstdint>
#include <expected>
#include <optional>
#include <string_view>

#include "base/buffer.h"
#include "value/decimal.h"
#include "value/field.h"
#include "value/number_mask.h"

namespace samovar {

/// The default locale's symbols, overridden by those that the field sets.
NumberSymbols symbols_of(const Field& field);

/// Prints and parses numbers by a mask, as Java 8's DecimalFormat does. It is immutable.
class NumberFormat {
 public:
  /// A lenient format stops parsing at the first foreign character.
  explicit NumberFormat(std::string_view mask, const NumberSymbols& symbols = number_symbols(), bool lenient = false);

  /// Each appends to `out`, rounding half to even.
  void print(std::int64_t value, Buffer& out) const;
  void print(double value, Buffer& out) const;
  void print(const Decimal& value, Buffer& out) const;

  enum class Misfit : std::uint8_t { Syntax, Grouping, Overflow };
  /// Decimals are cut off.
  std::expected<std::int64_t, Misfit> parse_integer(std::string_view text) const;
  std::expected<double, Misfit> parse_number(std::string_view text) const;
  std::expected<Decimal, Misfit> parse_decimal(std::string_view text) const;

  const NumberMask& mask() const { return mask_; }
  /// The same format on its general paths alone, against which the shortcuts are tested.
  NumberFormat without_shortcuts() const;

 private:
  /// ±magnitude × 10^-scale.
  struct Scaled {
    std::uint64_t magnitude = 0;
    int scale = 0;
    bool negative = false;
  };
  /// A number in a text, as parse_java_double() and Decimal::parse() read it.
  std::expected<std::string, Misfit> scan(std::string_view text) const;
  std::optional<Scaled> scan_short(std::string_view text) const;
  void print_short(Scaled value, Buffer& out) const;
  /// ±0.digits × 10^point, already rounded and without trailing zeros.
  void print_digits(bool negative, std::string_view digits, int point, Buffer& out) const;
  int digits_to_keep(int point) const;

  NumberMask mask_;
  bool lenient_;
  bool prints_short_, scans_short_;
};

}  // namespace samovar
