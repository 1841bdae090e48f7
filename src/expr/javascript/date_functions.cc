#include <array>

#include "base/ascii.h"
#include "expr/javascript/compiled_masks.h"
#include "expr/javascript/functions.h"
#include "expr/javascript/native.h"
#include "value/calendar.h"

namespace samovar::js {
namespace {

std::int64_t local_of(Instant date) { return TimeZone::local().to_local(date.millis); }
std::int64_t day_of(Instant date) { return day_number(local_of(date)); }
CivilDate civil(Instant date) { return civil_date(day_of(date)); }
bool is_weekday(std::int64_t day) { return day_of_week(day) != 1 && day_of_week(day) != 7; }

Instant add(Instant date, DateUnit unit, std::int64_t amount) {
  const auto sum = add_to_date(date.millis, unit, amount, TimeZone::local());
  if (!sum) throw Error("the date is out of range");
  return {*sum};
}

Instant add_working_days(Instant date, int amount) {
  const std::int64_t start = day_of(date), step = amount < 0 ? -1 : 1;
  std::int64_t left = std::abs(std::int64_t{amount});
  const std::int64_t weeks = std::max<std::int64_t>(left - 1, 0) / 5;
  std::int64_t day = start + step * 7 * weeks;
  for (left -= 5 * weeks; left > 0; left -= is_weekday(day) ? 1 : 0) day += step;
  return add(date, DateUnit::Day, day - start);
}

Instant date_add(Instant date, Text code, int amount) {
  using Unit = std::pair<std::string_view, DateUnit>;
  constexpr std::array kUnits{Unit{"y", DateUnit::Year},   Unit{"m", DateUnit::Month}, Unit{"w", DateUnit::Week},
                              Unit{"d", DateUnit::Day},    Unit{"hh", DateUnit::Hour}, Unit{"mi", DateUnit::Minute},
                              Unit{"ss", DateUnit::Second}};
  const std::string lower = ascii::lower(code);
  if (lower == "wd") return add_working_days(date, amount);
  const auto* unit = std::ranges::find(kUnits, lower, &Unit::first);
  return unit == kUnits.end() ? date : add(date, unit->second, amount);
}

/// Those met on going from `to` towards `from`, a day at a time. The count is never negative.
std::int64_t working_days_between(std::int64_t from, std::int64_t to) {
  const std::int64_t days = (std::abs(to - from) + kMillisPerDay - 1) / kMillisPerDay;
  std::int64_t count = days / 7 * 5;
  for (std::int64_t i = 0; i < days % 7; ++i) count += is_weekday(day_number(to) + (to > from ? -i : i)) ? 1 : 0;
  return count;
}

std::int64_t date_difference(Instant from, Instant to, std::string_view unit, bool wall_clock) {
  const int years = civil(to).year - civil(from).year;
  if (unit == "y") return years;
  if (unit == "m") return 12 * years + civil(to).month - civil(from).month;
  if (unit == "wd") return working_days_between(local_of(from), local_of(to));
  const std::int64_t millis = wall_clock ? local_of(to) - local_of(from) : to.millis - from.millis;
  if (unit == "ss") return millis / kMillisPerSecond;
  if (unit == "mi") return millis / kMillisPerMinute;
  if (unit == "hh") return millis / kMillisPerHour;
  return millis / (unit == "w" ? 7 * kMillisPerDay : kMillisPerDay);
}

double day_in(Instant date, Text code) {
  const std::string period = ascii::lower(code);
  const int day = civil(date).day, of_its_kind = (day - 1) / 7 + 1;
  if (period == "m") return day;
  if (period == "w") return day_of_week(day_of(date));
  return period == "wm" ? of_its_kind : day_of_year(day_of(date));
}

/// `start` is the day and month on which the next fiscal year begins, as in "01.07.".
Instant fiscal_date(Instant date, Text start) {
  const int year = civil(date).year;
  const std::int64_t begins = parse_date(fmt::format("{}{}", start, year), {"dd.MM.yyyy"});
  const Instant new_year{TimeZone::local().to_instant(local_time({.year = year + 1}))};
  return add(new_year, DateUnit::Day, (date.millis - begins) / kMillisPerDay);
}

Instant truncated(Instant date, int level) {
  constexpr std::array kLevels{DateUnit::Second, DateUnit::Minute, DateUnit::Hour,
                               DateUnit::Day,    DateUnit::Month,  DateUnit::Year};
  if (level < 0 || level >= std::ssize(kLevels)) throw Error("truncDate() needs a level from 0 to 5, not {}", level);
  return {truncate_date(date.millis, kLevels[level], TimeZone::local())};
}

using Optional = const std::optional<std::string>&;

DateStyle style_of(Optional mask, Optional locale, Optional zone) {
  return {mask.value_or(kDefaultDateMask), locale.value_or(""), zone.value_or("")};
}

}  // namespace

void offer_date_functions(Interpreter& js, bool wall_clock) {
  const auto offer = offering(js);
  offer("year", [](Instant date) -> double { return civil(date).year; });
  offer("quarter", [](Instant date) { return std::ceil(civil(date).month / 3.0); });
  offer("month", [](Instant date) -> double { return civil(date).month - 1; });
  offer("week", [](Instant date) -> double { return week_of_year(day_of(date), week_rule()).number; });
  offer("getDayNumber", [](Instant date, Text period) { return day_in(date, period); });
  offer("isWorkingDay", [](Instant date) { return is_weekday(day_of(date)); });
  offer("getNextWorkingDay", [](Instant date) { return add_working_days(date, 1); });
  offer("getFiscalDate", [](Instant date, Text start) { return fiscal_date(date, start); });
  offer("truncDate", [](Instant date, int level) { return truncated(date, level); });
  offer("dateAdd", [](Instant date, Text unit, int amount) { return date_add(date, unit, amount); });
  offer("dateDiff", [wall_clock](Instant from, Instant to, Text unit) {
    return static_cast<double>(date_difference(from, to, ascii::lower(unit), wall_clock));
  });
  offer("date2str", [](Instant date, Optional mask, Optional locale, Optional zone) {
    return print_date(date.millis, style_of(mask, locale, zone));
  });
  offer("str2date", [](Text date, Optional mask, Optional locale, Optional zone) {
    return Instant{parse_date(date, style_of(mask, locale, zone))};
  });
  offer("isDate", [&js](const Handle& value) {
    return value.is_missing() ? value : js.make(js.java().instant_of(value).has_value());
  });
}

}  // namespace samovar::js
