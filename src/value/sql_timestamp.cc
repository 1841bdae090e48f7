#include "value/sql_timestamp.h"

#include "base/ascii.h"
#include "value/calendar.h"
#include "value/powers_of_ten.h"

namespace samovar {

std::optional<Timestamp> parse_sql_timestamp(std::string_view text, const TimeZone& zone) {
  std::size_t at = 0;
  const auto skip = [&](char separator) { return at < text.size() && text[at] == separator && ++at > 0; };
  const auto read = [&](int& part, std::size_t most) {
    const std::size_t first = at;
    for (part = 0; at < text.size() && at - first < most && ascii::is_digit(text[at]); ++at)
      part = part * 10 + (text[at] - '0');
    return at - first;
  };
  const auto read_after = [&](char separator, int& part) { return skip(separator) && read(part, 2) > 0; };
  CivilTime time;
  if (read(time.year, 4) != 4 || !read_after('-', time.month) || !read_after('-', time.day) ||
      !read_after(' ', time.hour) || !read_after(':', time.minute) || !read_after(':', time.second))
    return std::nullopt;
  std::int64_t nanos = 0;
  if (int fraction = 0; skip('.')) {
    const std::size_t digits = read(fraction, 9);
    nanos = fraction * kPowersOfTen[9 - digits];
  }
  if (at != text.size() || time.year == 0 || !exists(time.date()) || time.hour > 23 || time.minute > 59 ||
      time.second > 59)
    return std::nullopt;
  return Timestamp{zone.to_instant(local_time(time)) + nanos / 1'000'000, nanos % 1'000'000};
}

}  // namespace samovar
