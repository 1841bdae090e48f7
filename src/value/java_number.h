#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "value/decimal.h"

// Numbers as Java itself writes and reads them, where Kettle uses no mask.

namespace samovar {

/// Double.toString: 1.0, 0.001, 1.0E-4, 1.0E7, NaN, Infinity.
std::string java_string(double value);
/// BigDecimal.toString: plain, but with an exponent for a negative scale or a very small value.
std::string java_string(const Decimal& value);
/// Double.parseDouble, without hexadecimal.
std::optional<double> parse_java_double(std::string_view text);

/// A finite double's magnitude as 0.digits × 10^point, without trailing zeros. Zero has no digits.
class DoubleDigits {
 public:
  /// Those that Java 8 prints: nearly always the fewest that identify the value.
  explicit DoubleDigits(double value);
  /// The exact value, rounded half to even to `count` digits, from 1 to 20.
  DoubleDigits(double value, int count);

  std::string_view digits() const { return {text_.data(), size_}; }
  int point() const { return point_; }

 private:
  void read_scientific(char* end);

  std::array<char, 32> text_{};
  std::size_t size_ = 0;
  int point_ = 0;
};

}  // namespace samovar
