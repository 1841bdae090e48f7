#pragma once

#include <cstdint>

#include "expr/expression.h"
#include "value/calendar.h"

/// Functions of Dates, on the wall clock of the process's zone unless they take another.
namespace samovar::expr {

enum class DatePart : std::uint8_t {
  Year,
  Quarter,
  Month,
  Day,
  DayOfYear,
  DayOfWeek,  ///< Sunday is 1.
  Week,       ///< By the locale's rule.
  IsoWeek,
  IsoYear,
  Hour,
  Minute,
  Second,
};

Expr date_part(DatePart part, const Expr& date, TimeZone zone = TimeZone::local());
/// `amount` is an Integer.
Expr date_plus(DateUnit unit, const Expr& date, const Expr& amount);
Expr midnight(const Expr& date);
/// How many whole units of `unit_millis` `a` is later than `b`.
Expr date_difference(std::int64_t unit_millis, const Expr& a, const Expr& b);
/// The Mondays to Fridays met by stepping a day at a time from the earlier date up to the later. It is negative if
/// `a` is the earlier.
Expr working_days(const Expr& a, const Expr& b);

/// The instant of a local time whose parts may carry over. A part too large for any date is an Error.
std::int64_t instant_of(std::int64_t year, std::int64_t month, std::int64_t day, std::int64_t second = 0);

}  // namespace samovar::expr
