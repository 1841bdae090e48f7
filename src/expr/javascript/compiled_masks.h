#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/regex.h"
#include "value/locale.h"

// Scripts pass masks and patterns as text with every call. Each thread keeps the compiled ones that it used last.

namespace samovar::js {

/// The reference holds until the next call.
const Regex& regex_for(const std::string& pattern);

/// What SimpleDateFormat is made from. Empty texts are the defaults.
struct DateStyle {
  std::string mask, locale, zone;
  bool lenient = true;
  auto operator<=>(const DateStyle&) const = default;
};
constexpr const char* kDefaultDateMask = "M/d/yy h:mm a";
std::string print_date(std::int64_t instant, const DateStyle& style);
/// A text that does not fit is an Error.
std::int64_t parse_date(std::string_view text, const DateStyle& style);

/// What DecimalFormat is made from.
struct NumberStyle {
  std::string mask, locale, decimal, grouping, currency;
  auto operator<=>(const NumberStyle&) const = default;
};
std::string print_number(double value, const NumberStyle& style);
/// As in Java, text after the number is ignored. A text that does not start with one is an Error.
double parse_number(std::string_view text, const NumberStyle& style);

}  // namespace samovar::js
