#include "value/calendar.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>

#include "value/settings.h"

namespace samovar {
namespace {

constexpr std::int64_t kFirstGregorianDay = -141'427;  // 15 October 1582
constexpr int kReformYear = 1582;
// Both calendars are computed from 1 March of year 0, which puts the leap day at the end of a year.
constexpr std::int64_t kGregorianDaysTo1970 = 719'468, kJulianDaysTo1970 = 719'470;
constexpr std::int64_t kDaysIn400Years = 146'097, kDaysIn4Years = 1461;

CivilDate from_march(std::int64_t year, std::uint32_t days_since_march) {
  const std::uint32_t month = (5 * days_since_march + 2) / 153;
  return {static_cast<int>(month < 10 ? year : year + 1), static_cast<int>(month < 10 ? month + 3 : month - 9),
          static_cast<int>(days_since_march - (153 * month + 2) / 5 + 1)};
}

std::int64_t millis_in(DateUnit unit) {
  constexpr std::array kMillis{std::int64_t{1}, kMillisPerSecond,  kMillisPerMinute,   kMillisPerHour,
                               kMillisPerDay,   7 * kMillisPerDay, 31 * kMillisPerDay, 366 * kMillisPerDay};
  return kMillis.at(static_cast<std::size_t>(unit));
}

std::int64_t add_months(std::int64_t instant, std::int64_t months, const TimeZone& zone) {
  CivilTime time = civil_time(zone.to_local(instant));
  const std::int64_t total = std::int64_t{time.year} * 12 + (time.month - 1) + months;
  time.year = static_cast<int>(floor_div(total, 12));
  time.month = static_cast<int>(floor_mod(total, 12)) + 1;
  time.day = std::min(time.day, days_in_month(time.year, time.month));
  return zone.to_instant(local_time(time));
}

/// `moved` is `instant` plus whole days. This restores the time of day, unless that would change the date.
std::int64_t keep_time_of_day(std::int64_t instant, std::int64_t moved, const TimeZone& zone) {
  const std::int64_t offset = zone.offset_at(instant);
  const std::int64_t adjusted = moved + offset - zone.offset_at(moved);
  return day_number(zone.to_local(adjusted)) == day_number(moved + offset) ? adjusted : moved;
}

}  // namespace

CivilDate civil_date(std::int64_t day, Calendar calendar) {
  if (day < kFirstGregorianDay && calendar == Calendar::Hybrid) {
    const std::int64_t quarters = 4 * (day + kJulianDaysTo1970) + 3;
    return from_march(floor_div(quarters, kDaysIn4Years),
                      static_cast<std::uint32_t>(floor_mod(quarters, kDaysIn4Years) / 4));
  }
  const std::int64_t quarters = 4 * (day + kGregorianDaysTo1970) + 3;
  const std::int64_t century = floor_div(quarters, kDaysIn400Years);
  const auto in_century = static_cast<std::uint32_t>(quarters - century * kDaysIn400Years) | 3U;
  return from_march(100 * century + in_century / kDaysIn4Years, in_century % kDaysIn4Years / 4);
}

CivilTime civil_time(std::int64_t local, Calendar calendar) {
  const CivilDate date = civil_date(day_number(local), calendar);
  const auto millis = static_cast<int>(floor_mod(local, kMillisPerDay));
  return {date.year, date.month, date.day, millis / 3'600'000, millis / 60'000 % 60, millis / 1000 % 60, millis % 1000};
}

std::int64_t day_number(CivilDate date, Calendar calendar) {
  const std::int64_t months_since_march = std::int64_t{date.month} - 3;
  const std::int64_t year = date.year + floor_div(months_since_march, 12);
  const std::int64_t julian =
      365 * year + (year >> 2) + (153 * floor_mod(months_since_march, 12) + 2) / 5 + date.day - 1;
  const std::int64_t century = floor_div(year, 100);
  const std::int64_t gregorian = julian - century + (century >> 2) - kGregorianDaysTo1970;
  return gregorian >= kFirstGregorianDay || calendar == Calendar::Proleptic ? gregorian : julian - kJulianDaysTo1970;
}

std::int64_t local_time(const CivilTime& time, Calendar calendar) {
  return day_number(time.date(), calendar) * kMillisPerDay + time.hour * kMillisPerHour +
         time.minute * kMillisPerMinute + time.second * kMillisPerSecond + time.milli;
}

bool is_leap_year(int year, Calendar calendar) {
  return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0 || (year < kReformYear && calendar == Calendar::Hybrid));
}

int days_in_month(int year, int month, Calendar calendar) {
  if (month == 2) return is_leap_year(year, calendar) ? 29 : 28;
  return 30 + ((month + month / 8) & 1);
}

bool exists(CivilDate date, Calendar calendar) {
  if (date.month < 1 || date.month > 12 || date.day < 1) return false;
  if (date.year == kReformYear) return civil_date(day_number(date, calendar), calendar) == date;
  return date.day <= days_in_month(date.year, date.month, calendar);
}

int day_of_year(std::int64_t day) { return static_cast<int>(day - day_number({civil_date(day).year, 1, 1})) + 1; }

WeekRule week_rule(std::string_view locale) {
  // Java 8 keeps these by language, with exceptions by country. ICU's, by country, differ.
  constexpr std::string_view kIso = "bg ca cs da de es et fi fr is it lt lv nl no nb nn pl pt sk sv";
  constexpr std::string_view kMonday = "be el hr hu in id mk ro ru sl sq sr tr uk vi ms";
  constexpr std::string_view kIsoCountries = "en_GB en_IE en_MT mt_MT el_GR hu_HU";
  constexpr std::string_view kSundayCountries = "es_US fr_CA pt_BR";
  if (locale.empty()) locale = value_settings().locale;
  const std::string_view language = locale.substr(0, locale.find('_')), with_country = locale.substr(0, 5);
  if (with_country.size() == 5 && kSundayCountries.contains(with_country)) return {};
  if (with_country.size() == 5 && kIsoCountries.contains(with_country))
    return with_country.ends_with("MT") ? WeekRule{.first_day = 1, .minimal_days = 4} : kIsoWeeks;
  if (language.size() != 2) return {};
  if (language == "ar") return {.first_day = 7};
  if (language == "es" && with_country != "es_ES") return {.first_day = 2};
  if (kIso.contains(language)) return kIsoWeeks;
  return {.first_day = kMonday.contains(language) ? 2 : 1};
}

std::int64_t first_week_start(std::int64_t first, WeekRule rule) {
  const std::int64_t before = floor_mod(day_of_week(first) - rule.first_day, 7);
  return first - before + (7 - before < rule.minimal_days ? 7 : 0);
}

Week week_of_year(std::int64_t day, WeekRule rule) {
  for (int year = civil_date(day).year + 1;; --year) {
    const std::int64_t start = first_week_start(day_number({year, 1, 1}), rule);
    if (day >= start) return {year, static_cast<int>((day - start) / 7) + 1};
  }
}

int week_of_month(std::int64_t day, WeekRule rule) {
  const CivilDate date = civil_date(day);
  return static_cast<int>(floor_div(day - first_week_start(day_number({date.year, date.month, 1}), rule), 7)) + 1;
}

std::optional<std::int64_t> add_to_date(std::int64_t instant, DateUnit unit, std::int64_t amount,
                                        const TimeZone& zone) {
  std::int64_t moved = 0;
  if (__builtin_mul_overflow(amount, millis_in(unit), &moved) || __builtin_add_overflow(moved, instant, &moved))
    return std::nullopt;
  if (unit < DateUnit::Day || amount == 0) return moved;
  if (unit < DateUnit::Month) return keep_time_of_day(instant, moved, zone);
  return add_months(instant, unit == DateUnit::Year ? amount * 12 : amount, zone);
}

std::int64_t truncate_date(std::int64_t instant, DateUnit unit, const TimeZone& zone) {
  const std::int64_t local = zone.to_local(instant);
  if (unit < DateUnit::Day) return instant - floor_mod(local, millis_in(unit));
  std::int64_t day = day_number(local);
  if (unit == DateUnit::Week) {
    day -= floor_mod(day_of_week(day) - week_rule().first_day, 7);
  } else if (unit != DateUnit::Day) {
    const CivilDate date = civil_date(day);
    day = day_number({date.year, unit == DateUnit::Year ? 1 : date.month, 1});
  }
  return zone.to_instant(day * kMillisPerDay);
}

std::int64_t now_millis() {
  return std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now()).time_since_epoch().count();
}

}  // namespace samovar
