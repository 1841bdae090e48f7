#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/excel/cell.h"

/// A workbook holds a date as a serial, a count of days, and only the cell's number format tells it from a number.
namespace samovar::excel {

constexpr std::int64_t kDayMillis = 86'400'000;

/// The year from which a workbook counts days.
enum class Epoch : std::uint8_t { Year1900, Year1904 };

/// The wall-clock time in milliseconds since 1970. Nothing for a serial that Excel cannot show as a date.
std::optional<std::int64_t> wall_millis_of(double serial, Epoch epoch);
/// Nothing for a time before the epoch or after 9999.
std::optional<double> serial_of(std::int64_t wall_millis, Epoch epoch);

bool is_date_format(std::string_view format);
/// The number format that shows a date as a Java date mask would.
std::string date_format_of_mask(std::string_view mask);

/// Tells dates from numbers by a workbook's styles.
class DateStyles {
 public:
  Epoch epoch = Epoch::Year1900;

  void add_format(std::uint32_t id, std::string_view format) { formats_[id] = is_date_format(format); }
  /// Styles are added in order, after the formats.
  void add_style(std::uint32_t format_id);

  Cell number_or_date(double value, std::uint32_t style) const {
    if (style < styles_.size() && styles_[style]) {
      if (const auto millis = wall_millis_of(value, epoch)) return Cell::of_date(*millis);
    }
    return Cell::of_number(value);
  }

 private:
  std::map<std::uint32_t, bool> formats_;
  std::vector<bool> styles_;
};

/// An ISO 8601 date, date and time, or time (on day 0 of 1900), as wall-clock milliseconds.
std::optional<std::int64_t> parse_iso_date(std::string_view text);
/// An ISO 8601 duration such as PT13H05M09S, as that time on day 0 of 1900.
std::optional<std::int64_t> parse_iso_duration(std::string_view text);

}  // namespace samovar::excel
