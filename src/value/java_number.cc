#include "value/java_number.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include "base/ascii.h"

namespace samovar {

ShortestDigits::ShortestDigits(double value) {
  if (value == 0) return;
  char* end = std::to_chars(std::begin(text_), std::end(text_), std::abs(value), std::chars_format::scientific).ptr;
  char* e = std::find(text_, end, 'e');
  std::from_chars(e[1] == '+' ? e + 2 : e + 1, end, point_);
  ++point_;
  size_ = static_cast<std::size_t>(std::remove(text_, e, '.') - text_);
}

std::string java_string(double value) {
  if (std::isnan(value)) return "NaN";
  const std::string_view sign = std::signbit(value) ? "-" : "";
  if (std::isinf(value)) return fmt::format("{}Infinity", sign);
  if (value == 0) return fmt::format("{}0.0", sign);
  const ShortestDigits shortest(value);
  const std::string_view digits = shortest.digits();
  const int point = shortest.point();
  if (point > 7 || point < -2)
    return fmt::format("{}{}.{}E{}", sign, digits[0], digits.size() > 1 ? digits.substr(1) : "0", point - 1);
  if (point <= 0) return fmt::format("{}0.{}{}", sign, std::string(-point, '0'), digits);
  if (point >= std::ssize(digits)) return fmt::format("{}{:0<{}}.0", sign, digits, point);
  return fmt::format("{}{}.{}", sign, digits.substr(0, point), digits.substr(point));
}

std::string java_string(const Decimal& value) {
  const std::string whole = (value * Decimal(value.sign(), -value.scale())).to_plain_string();
  const std::int64_t exponent = std::ssize(whole) - 1 - value.scale();
  if (value.scale() >= 0 && exponent >= -6) return value.to_plain_string();
  return fmt::format("{}{}{}{}E{:+}", value.sign() < 0 ? "-" : "", whole[0], whole.size() > 1 ? "." : "",
                     whole.substr(1), exponent);
}

std::optional<double> parse_java_double(std::string_view text) {
  text = ascii::trimmed(text);
  const double sign = text.starts_with('-') ? -1 : 1;
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  if (text == "NaN") return std::numeric_limits<double>::quiet_NaN();
  if (text == "Infinity") return sign * std::numeric_limits<double>::infinity();
  if (text.empty() || !(ascii::is_digit(text[0]) || text[0] == '.')) return std::nullopt;
  if (std::string_view("dDfF").contains(text.back())) text.remove_suffix(1);
  double value = 0;
  const auto result = fast_float::from_chars(text.begin(), text.end(), value);
  if (result.ptr != text.end() || result.ec == std::errc::invalid_argument) return std::nullopt;
  return sign * value;
}

}  // namespace samovar
