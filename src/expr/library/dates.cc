#include "expr/library/dates.h"

#include "expr/function.h"
#include "expr/library/arithmetic.h"

namespace samovar::expr {
namespace {

template <class Part>
Expr part_of_local_time(const Expr& date, TimeZone zone, Part part) {
  return call([zone, part](Date at) noexcept -> std::int64_t { return part(zone.to_local(at.millis)); }, {date});
}

Expr part_of_clock(const Expr& date, TimeZone zone, std::int64_t unit, std::int64_t next_unit) {
  return part_of_local_time(date, zone, [=](std::int64_t local) { return floor_mod(local, next_unit) / unit; });
}

Expr part_of_week(const Expr& date, TimeZone zone, WeekRule rule, int Week::* part) {
  return part_of_local_time(date, zone,
                            [=](std::int64_t local) { return week_of_year(day_number(local), rule).*part; });
}

Expr part_of_day(const Expr& date, TimeZone zone, int (*part)(std::int64_t day)) {
  return part_of_local_time(date, zone, [=](std::int64_t local) { return part(day_number(local)); });
}

/// Java counts the years before 1 AD upwards.
int year_of_era(std::int64_t day) {
  const int year = civil_date(day).year;
  return year > 0 ? year : 1 - year;
}

}  // namespace

Expr date_part(DatePart part, const Expr& date, TimeZone zone) {
  switch (part) {
    case DatePart::Year: return part_of_day(date, zone, year_of_era);
    case DatePart::Quarter:
      return part_of_day(date, zone, [](std::int64_t day) { return (civil_date(day).month + 2) / 3; });
    case DatePart::Month: return part_of_day(date, zone, [](std::int64_t day) { return civil_date(day).month; });
    case DatePart::Day: return part_of_day(date, zone, [](std::int64_t day) { return civil_date(day).day; });
    case DatePart::DayOfYear: return part_of_day(date, zone, day_of_year);
    case DatePart::DayOfWeek: return part_of_day(date, zone, day_of_week);
    case DatePart::Week: return part_of_week(date, zone, week_rule(), &Week::number);
    case DatePart::IsoWeek: return part_of_week(date, zone, kIsoWeeks, &Week::number);
    case DatePart::IsoYear: return part_of_week(date, zone, kIsoWeeks, &Week::year);
    case DatePart::Hour: return part_of_clock(date, zone, kMillisPerHour, kMillisPerDay);
    case DatePart::Minute: return part_of_clock(date, zone, kMillisPerMinute, kMillisPerHour);
    case DatePart::Second: return part_of_clock(date, zone, kMillisPerSecond, kMillisPerMinute);
  }
  std::unreachable();
}

Expr date_plus(DateUnit unit, const Expr& date, const Expr& amount) {
  const auto plus = [unit, zone = TimeZone::local()](Date from, std::int64_t count) {
    const auto result = add_to_date(from.millis, unit, count, zone);
    if (!result) throw Error("adding {} takes the date out of range", count);
    return Date{*result};
  };
  return call(plus, {date, amount});
}

Expr midnight(const Expr& date) {
  return call(
      [zone = TimeZone::local()](Date at) noexcept { return Date{truncate_date(at.millis, DateUnit::Day, zone)}; },
      {date});
}

Expr date_difference(std::int64_t unit_millis, const Expr& a, const Expr& b) {
  const auto difference = [unit_millis, zone = TimeZone::local()](Date to, Date from) {
    return checked_add(zone.to_local(to.millis), -zone.to_local(from.millis)) / unit_millis;
  };
  return call(difference, {a, b});
}

Expr working_days(const Expr& a, const Expr& b) {
  const auto count = [zone = TimeZone::local()](Date to, Date from) {
    const std::int64_t start = zone.to_local(std::min(from.millis, to.millis));
    const std::int64_t days = checked_add(zone.to_local(std::max(from.millis, to.millis)), -start) / kMillisPerDay + 1;
    std::int64_t working = days / 7 * 5;
    for (int extra = 0; extra < days % 7; ++extra) {
      const int weekday = day_of_week(day_number(start) + extra);
      if (weekday != 1 && weekday != 7) ++working;
    }
    return from.millis > to.millis ? -working : working;
  };
  return call(count, {a, b});
}

std::int64_t instant_of(std::int64_t year, std::int64_t month, std::int64_t day, std::int64_t second) {
  const auto narrow = [](std::int64_t part) {
    constexpr std::int64_t kLimit = 100'000'000;
    if (part < -kLimit || part > kLimit) throw Error("{} is out of range as a part of a date", part);
    return static_cast<int>(part);
  };
  return TimeZone::local().to_instant(
      local_time({.year = narrow(year), .month = narrow(month), .day = narrow(day), .second = narrow(second)}));
}

}  // namespace samovar::expr
