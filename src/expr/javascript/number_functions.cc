#include <ranges>

#include "base/ascii.h"
#include "expr/javascript/compiled_masks.h"
#include "expr/javascript/functions.h"
#include "expr/javascript/native.h"
#include "value/text.h"

namespace samovar::js {
namespace {

bool passes_luhn(std::string_view digits) {
  int sum = 0;
  for (const auto [place, c] : digits | std::views::reverse | std::views::enumerate) {
    if (!ascii::is_digit(c)) return false;
    const int term = (c - '0') * (place % 2 == 1 ? 2 : 1);
    sum += term / 10 + term % 10;
  }
  return sum % 10 == 0;
}

}  // namespace

void offer_number_functions(Interpreter& js) {
  using Optional = const std::optional<std::string>&;
  const auto offer = offering(js);
  offer("abs", [](double value) { return std::abs(value); });
  offer("ceil", [](double value) { return std::ceil(value); });
  offer("floor", [](double value) { return std::floor(value); });
  offer("trunc", [](double value) { return std::optional(std::floor(value)); });
  offer("isNum", [](double value) { return !std::isnan(value); });
  offer("LuhnCheck", [](const Handle& digits) { return passes_luhn(digits.text()); });
  offer("num2str", [](double value, Optional mask, Optional locale) {
    if (std::isnan(value)) throw Error("num2str() needs a number");
    return print_number(value, {mask.value_or(""), locale.value_or("")});
  });
  offer("str2num", [](Text number, Optional mask, Optional locale) {
    return parse_number(mask ? number : text::trimmed(number, Trim::Left), {mask.value_or(""), locale.value_or("")});
  });
}

}  // namespace samovar::js
