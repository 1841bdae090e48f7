#pragma once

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

/// The fewest digits that identify a finite double: its magnitude is 0.digits × 10^point. Zero has none.
class ShortestDigits {
 public:
  explicit ShortestDigits(double value);
  std::string_view digits() const { return {text_, size_}; }
  int point() const { return point_; }

 private:
  char text_[32]{};
  std::size_t size_ = 0;
  int point_ = 0;
};

}  // namespace samovar
