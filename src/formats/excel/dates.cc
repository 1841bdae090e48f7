#include "formats/excel/dates.h"

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cmath>

#include "base/ascii.h"

namespace samovar::excel {
namespace {

constexpr std::int64_t kDayZeroOf1900 = -25'568, kDayZeroOf1904 = -24'107, kYear10000 = 2'932'897;
/// Excel counts a 29 February 1900, so serials from this one on are a day ahead.
constexpr std::int64_t kFirstOfMarch1900 = 61;

bool is_built_in_date_format(std::uint32_t id) {
  return (id >= 14 && id <= 22) || (id >= 27 && id <= 36) || (id >= 45 && id <= 47) || (id >= 50 && id <= 58);
}

/// Consumes a number and the `separator` after it, if the text goes on.
template <class T>
bool take(std::string_view& text, T& value, char separator) {
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (failure != std::errc()) return false;
  text.remove_prefix(end - text.data());
  if (text.empty()) return true;
  if (text.front() != separator) return false;
  text.remove_prefix(1);
  return true;
}

std::optional<std::int64_t> time_millis(std::string_view text, std::string_view separators) {
  std::uint32_t hours = 0, minutes = 0;
  double seconds = 0;
  if (!take(text, hours, separators[0]) || !take(text, minutes, separators[1])) return std::nullopt;
  if (!text.empty() && !take(text, seconds, separators[2])) return std::nullopt;
  if (!text.empty() || std::isnan(seconds) || seconds < 0 || seconds > 61) return std::nullopt;
  return (std::int64_t{hours} * 60 + minutes) * 60'000 + std::llround(seconds * 1000);
}

}  // namespace

std::optional<std::int64_t> wall_millis_of(double serial, Epoch epoch) {
  if (std::isnan(serial) || serial < 0 || serial >= 2 * kYear10000) return std::nullopt;
  const auto days = static_cast<std::int64_t>(serial);
  const std::int64_t day =
      epoch == Epoch::Year1904 ? kDayZeroOf1904 + days : kDayZeroOf1900 + days - (days >= kFirstOfMarch1900 ? 1 : 0);
  if (day >= kYear10000) return std::nullopt;
  return day * kDayMillis + std::llround((serial - static_cast<double>(days)) * kDayMillis);
}

std::optional<double> serial_of(std::int64_t wall_millis, Epoch epoch) {
  const std::int64_t zero = (epoch == Epoch::Year1904 ? kDayZeroOf1904 : kDayZeroOf1900) * kDayMillis;
  if (wall_millis < zero || wall_millis >= kYear10000 * kDayMillis) return std::nullopt;
  std::int64_t days = (wall_millis - zero) / kDayMillis;
  if (epoch == Epoch::Year1900 && days >= kFirstOfMarch1900 - 1) ++days;
  return static_cast<double>(days) + static_cast<double>((wall_millis - zero) % kDayMillis) / kDayMillis;
}

bool is_date_format(std::string_view format) {
  bool has_date_part = false;
  for (std::size_t at = 0; at < format.size() && format[at] != ';'; ++at) {
    const char c = ascii::lower(format[at]);
    if (c == '\\' || c == '_' || c == '*') {
      ++at;
    } else if (c == '"' || c == '[') {
      const std::size_t end = std::min(format.find(c == '"' ? '"' : ']', at + 1), format.size());
      const bool elapsed_time = c == '[' && end > at + 1 && format.find_first_not_of("hmsHMS", at + 1) == end;
      has_date_part |= elapsed_time;
      at = end;
    } else if (c == '.' && has_date_part) {
      while (at + 1 < format.size() && format[at + 1] == '0') ++at;  // Fractions of a second.
    } else if (std::string_view("0#?@").contains(c)) {
      return false;
    } else {
      has_date_part |= std::string_view("ymdhs").contains(c);
    }
  }
  return has_date_part;
}

std::string date_format_of_mask(std::string_view mask) {
  std::string format;
  for (std::size_t at = 0; at < mask.size();) {
    const char c = mask[at];
    std::size_t end = std::min(mask.find_first_not_of(c, at), mask.size());
    if (c == '\'') {
      end = std::min(mask.find('\'', at + 1), mask.size());
      format.append("\"").append(mask.substr(at + 1, end - at - 1)).append("\"");
      ++end;
    } else if (c == 'S' && format.ends_with('.')) {
      format.append(std::min<std::size_t>(end - at, 3), '0');
    } else if (c == 'E') {
      format += end - at > 3 ? "dddd" : "ddd";
    } else if (c == 'a') {
      format += "AM/PM";
    } else {
      format += mask.substr(at, end - at);
    }
    at = end;
  }
  return format;
}

void DateStyles::add_style(std::uint32_t format_id) {
  const auto custom = formats_.find(format_id);
  styles_.push_back(custom != formats_.end() ? custom->second : is_built_in_date_format(format_id));
}

std::optional<std::int64_t> parse_iso_date(std::string_view text) {
  std::int64_t days = kDayZeroOf1900;
  if (text.contains('-')) {
    std::int16_t year = 0;
    std::uint8_t month = 0, day = 0;
    if (!take(text, year, '-') || !take(text, month, '-') || !take(text, day, 'T')) return std::nullopt;
    const auto date = std::chrono::year(year) / std::chrono::month(month) / std::chrono::day(day);
    if (!date.ok()) return std::nullopt;
    days = std::chrono::sys_days(date).time_since_epoch().count();
    if (text.empty()) return days * kDayMillis;
  }
  return time_millis(text, "::Z").transform([&](std::int64_t time) { return days * kDayMillis + time; });
}

std::optional<std::int64_t> parse_iso_duration(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative) text.remove_prefix(1);
  if (!text.starts_with("PT")) return std::nullopt;
  return time_millis(text.substr(2), "HMS").transform([&](std::int64_t time) {
    return kDayZeroOf1900 * kDayMillis + (negative ? -time : time);
  });
}

}  // namespace samovar::excel
