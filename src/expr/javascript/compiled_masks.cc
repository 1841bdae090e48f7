#include "expr/javascript/compiled_masks.h"

#include <map>

#include "base/error.h"
#include "value/date_format.h"
#include "value/number_format.h"

namespace samovar::js {
namespace {

constexpr std::size_t kMaxKept = 256;

/// Each caller has its own store, as each `compile` has its own type.
template <class Key, class Compile>
const auto& kept(const Key& key, Compile compile) {
  thread_local std::map<Key, decltype(compile())> store;
  if (const auto found = store.find(key); found != store.end()) return found->second;
  if (store.size() == kMaxKept) store.clear();
  return store.emplace(key, compile()).first->second;
}

const DateFormat& format_for(const DateStyle& style) {
  return kept(style, [&] {
    return DateFormat(style.mask,
                      {.locale = style.locale, .zone = TimeZone::named(style.zone), .lenient = style.lenient});
  });
}

const NumberFormat& format_for(const NumberStyle& style, bool lenient = false) {
  return kept(std::pair(style, lenient), [&] {
    NumberSymbols symbols = number_symbols(style.locale);
    if (!style.decimal.empty()) symbols.decimal = style.decimal;
    if (!style.grouping.empty()) symbols.grouping = style.grouping;
    if (!style.currency.empty()) symbols.currency = style.currency;
    return NumberFormat(style.mask, symbols, lenient);
  });
}

}  // namespace

const Regex& regex_for(const std::string& pattern) {
  return kept(pattern, [&] { return Regex(pattern); });
}

std::string print_date(std::int64_t instant, const DateStyle& style) {
  Buffer out;
  format_for(style).print(instant, out);
  return std::string(out.view());
}

std::int64_t parse_date(std::string_view text, const DateStyle& style) {
  if (const auto instant = format_for(style).parse(text)) return instant->millis;
  throw Error("{} is not a date that fits the mask {}", shown(text), shown(style.mask));
}

std::string print_number(double value, const NumberStyle& style) {
  Buffer out;
  format_for(style).print(value, out);
  return std::string(out.view());
}

double parse_number(std::string_view text, const NumberStyle& style) {
  auto number = format_for(style).parse_number(text);
  if (number.error_or(NumberFormat::Misfit::Syntax) == NumberFormat::Misfit::Grouping) {
    throw Error(
        "in {}, three digits do not follow the grouping symbol. Kettle would drop the symbol and read the digits as a "
        "whole number. If it marks the decimals, give a locale, as in str2num(text, '#.##', 'de')",
        shown(text));
  }
  if (!number) number = format_for(style, true).parse_number(text);
  if (number) return *number;
  throw Error("{} is not a number{}", shown(text),
              style.mask.empty() ? "" : " that fits the mask " + shown(style.mask));
}

}  // namespace samovar::js
