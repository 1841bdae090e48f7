#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "value/time_zone.h"

// Dates are counted three ways. An instant is milliseconds since 1970 UTC. A local time is the same count on a wall
// clock (see TimeZone). A day number is whole days since 1970 on that clock.

namespace samovar {

constexpr std::int64_t kMillisPerSecond = 1000;
constexpr std::int64_t kMillisPerMinute = 60 * kMillisPerSecond;
constexpr std::int64_t kMillisPerHour = 60 * kMillisPerMinute;
constexpr std::int64_t kMillisPerDay = 24 * kMillisPerHour;

/// Division by a positive `b` that rounds down, also before 1970.
constexpr std::int64_t floor_div(std::int64_t a, std::int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }
constexpr std::int64_t floor_mod(std::int64_t a, std::int64_t b) { return a % b + (a % b < 0 ? b : 0); }
constexpr std::int64_t day_number(std::int64_t local) { return floor_div(local, kMillisPerDay); }

enum class Calendar : std::uint8_t {
  Hybrid,     ///< Java's: Julian until 4 October 1582, which is followed by the Gregorian 15 October.
  Proleptic,  ///< Gregorian throughout, as in databases and JavaScript.
};

/// Months and days count from 1. Year 0 is 1 BC.
struct CivilDate {
  int year = 1970, month = 1, day = 1;
  bool operator==(const CivilDate&) const = default;
};

struct CivilTime {
  int year = 1970, month = 1, day = 1, hour = 0, minute = 0, second = 0, milli = 0;
  CivilDate date() const { return {year, month, day}; }
  bool operator==(const CivilTime&) const = default;
};

CivilDate civil_date(std::int64_t day, Calendar calendar = Calendar::Hybrid);
CivilTime civil_time(std::int64_t local, Calendar calendar = Calendar::Hybrid);
/// In these two, a part that is out of range carries over: month 13 is next January, and day 0 the month's eve.
std::int64_t day_number(CivilDate date, Calendar calendar = Calendar::Hybrid);
std::int64_t local_time(const CivilTime& time, Calendar calendar = Calendar::Hybrid);

bool is_leap_year(int year, Calendar calendar = Calendar::Hybrid);
int days_in_month(int year, int month, Calendar calendar = Calendar::Hybrid);
bool exists(CivilDate date, Calendar calendar = Calendar::Hybrid);

/// Sunday is 1 and Saturday 7.
constexpr int day_of_week(std::int64_t day) { return static_cast<int>(floor_mod(day + 4, 7)) + 1; }
int day_of_year(std::int64_t day);

/// The day that starts a week, and how many days of week 1 must lie in its year or month.
struct WeekRule {
  int first_day = 1, minimal_days = 1;
};
constexpr WeekRule kIsoWeeks{.first_day = 2, .minimal_days = 4};
/// The rule of a locale such as de_DE; of the default locale if it is empty.
WeekRule week_rule(std::string_view locale = {});

struct Week {
  int year, number;  ///< Around New Year, `year` may not be the day's own.
};
Week week_of_year(std::int64_t day, WeekRule rule);
int week_of_month(std::int64_t day, WeekRule rule);
/// The day number on which week 1 starts, in the year or month that begins on `first`.
std::int64_t first_week_start(std::int64_t first, WeekRule rule);

enum class DateUnit : std::uint8_t { Milli, Second, Minute, Hour, Day, Week, Month, Year };

/// As java.util.Calendar adds: up to hours in elapsed time, from days on the wall clock, and 31 January plus a month
/// is the end of February. Nothing if the result is out of range.
std::optional<std::int64_t> add_to_date(std::int64_t instant, DateUnit unit, std::int64_t amount, const TimeZone& zone);
/// The start of the unit that holds `instant`. Weeks start as the default locale's do.
std::int64_t truncate_date(std::int64_t instant, DateUnit unit, const TimeZone& zone);

/// The present instant.
std::int64_t now_millis();

}  // namespace samovar
