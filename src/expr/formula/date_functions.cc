#include <array>

#include "expr/compiled.h"
#include "expr/formula/functions.h"
#include "expr/library/arithmetic.h"
#include "expr/library/dates.h"
#include "value/date_format.h"

namespace samovar::expr::formula {
namespace {

using Integer = std::int64_t;

Integer day_of(Date date) { return day_number(TimeZone::local().to_local(date.millis)); }

template <DatePart kPart>
Term part(Arguments a) {
  return date_part(kPart, a[0].date());
}

Integer weekday(Date date, Integer style) {
  if (style < 1 || style > 3) throw Error("WEEKDAY's type must be 1, 2 or 3, not {}", style);
  const int from_sunday = day_of_week(day_of(date));
  return style == 1 ? from_sunday : (from_sunday + 5) % 7 + (style == 2 ? 1 : 0);
}

/// Kettle steps a month or year at a time, so a day that a short month cuts back stays cut.
Integer steps_between(CivilDate from, CivilDate to, int months) {
  for (Integer steps = 0;; ++steps) {
    const int month = from.month - 1 + months;
    from.year += month / 12;
    from.month = month % 12 + 1;
    from.day = std::min(from.day, days_in_month(from.year, from.month));
    if (std::tie(from.year, from.month, from.day) > std::tie(to.year, to.month, to.day)) return steps;
  }
}

Integer date_dif(Date first, Date second, Text unit) {
  if (first.millis > second.millis) return -date_dif(second, first, unit);
  const Integer start = day_of(first), end = day_of(second);
  if (unit == "d") return end - start;
  const CivilDate from = civil_date(start), to = civil_date(end);
  if (unit == "y") return steps_between(from, to, 12);
  if (unit == "m") return steps_between(from, to, 1);
  if (unit == "ym") return steps_between(from, to, 1) % 12;
  if (unit == "md") return to.day - from.day + (from.day > to.day ? days_in_month(to.year, to.month) : 0);
  if (unit != "yd") throw Error("DATEDIF's unit must be y, m, d, ym, yd or md, not {}", shown(unit));
  const int days = day_of_year(end) - day_of_year(start);
  return days >= 0 ? days : days + (is_leap_year(from.year) ? 366 : 365);
}

Date month_end(Date date) {
  const CivilDate day = civil_date(day_of(date));
  return {instant_of(day.year, day.month + 1, 0)};
}

Date time_today(Integer hours, Integer minutes, Integer seconds) {
  const CivilDate today = civil_date(day_of({now_millis()}));
  const Integer total = checked_add(checked_multiply(checked_add(checked_multiply(hours, 60), minutes), 60), seconds);
  return {instant_of(today.year, today.month, today.day, total)};
}

Date time_of_day(Date date) {
  return {instant_of(1900, 1, 1) + floor_mod(TimeZone::local().to_local(date.millis), kMillisPerDay)};
}

/// Type 1 has Saturday and Sunday off, and type 2 Friday and Saturday.
Date previous_weekday(Integer type) {
  if (type < 1 || type > 2) throw Error("PREVWEEKDAY's type must be 1 or 2, not {}", type);
  Integer day = day_of({now_millis()}) - 1;
  while (day_of_week(day) == 7 || day_of_week(day) == (type == 1 ? 1 : 6)) --day;
  return {TimeZone::local().to_instant(day * kMillisPerDay)};
}

/// The mask, locale and zone, a line each.
DateFormat format_of(Text settings) {
  const std::size_t zone = settings.rfind('\n'), locale = settings.rfind('\n', zone - 1);
  return DateFormat(settings.substr(0, locale), {.locale = std::string(settings.substr(locale + 1, zone - locale - 1)),
                                                 .zone = TimeZone::named(settings.substr(zone + 1))});
}

Date parse_by_mask(Text text, Text mask, Text locale, Text zone) {
  const auto instant = compiled<format_of>(fmt::format("{}\n{}\n{}", mask, locale, zone)).parse(text);
  if (!instant) throw Error("{} is not a date in the mask {}", shown(text), shown(mask));
  return {instant->millis};
}

Expr now() {
  return call([] { return Date{now_millis() / kMillisPerSecond * kMillisPerSecond}; }, {});
}

constexpr auto kDateFunctions = std::to_array<Definition>({
    {"YEAR", 1, 1, part<DatePart::Year>},
    {"MONTH", 1, 1, part<DatePart::Month>},
    {"DAY", 1, 1, part<DatePart::Day>},
    {"HOUR", 1, 1, part<DatePart::Hour>},
    {"MINUTE", 1, 1, part<DatePart::Minute>},
    {"SECOND", 1, 1, part<DatePart::Second>},
    {"WEEKDAY", 1, 2, [](Arguments a) -> Term { return call_with(weekday, a, {integer(1)}); }},
    {"DATE", 3, 3, lifted<[](Integer year, Integer month, Integer day) { return Date{instant_of(year, month, day)}; }>},
    {"TIME", 3, 3, lifted<time_today>},
    {"DATEVALUE", 1, 1, [](Arguments a) -> Term { return midnight(a[0].date()); }},
    {"DATETIMEVALUE", 1, 1, [](Arguments a) -> Term { return a[0].date(); }},
    {"TIMEVALUE", 1, 1, lifted<time_of_day>},
    {"PARSEDATE", 2, 4, [](Arguments a) -> Term { return call_with(parse_by_mask, a, {string(""), string("")}); }},
    {"DATEDIF", 3, 3, lifted<date_dif>},
    {"DAYS", 2, 2, lifted<[](Date from, Date to) { return day_of(to) - day_of(from); }>},
    {"MONTHEND", 1, 1, lifted<month_end>},
    {"NOW", 0, 0, [](Arguments) -> Term { return now(); }},
    {"TODAY", 0, 0, [](Arguments) -> Term { return midnight(now()); }},
    {"YESTERDAY", 0, 0, [](Arguments) -> Term { return midnight(date_plus(DateUnit::Day, now(), integer(-1))); }},
    {"PREVWEEKDAY", 0, 1, [](Arguments a) -> Term { return call_with(previous_weekday, a, {integer(1)}); }},
});

}  // namespace

std::span<const Definition> date_functions() { return kDateFunctions; }

}  // namespace samovar::expr::formula
