#include "expr/formula/term.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/ascii.h"
#include "expr/conversion.h"
#include "expr/function.h"
#include "expr/library/rounding.h"
#include "value/date_format.h"
#include "value/number_format.h"
#include "value/powers_of_ten.h"

namespace samovar::expr::formula {
namespace {

constexpr std::int64_t kQuotientPlaces = 40;
/// The local time of day number 0.
constexpr std::int64_t kDayZero = -25'567 * kMillisPerDay;

Decimal divided(const Decimal& a, const Decimal& b) {
  const Decimal estimate = a / b;
  const bool is_exact = estimate.small_coefficient() && estimate.scale() <= kQuotientPlaces;
  return whole_if_possible((is_exact ? estimate : quotient(a, b, kQuotientPlaces, kHalfUp)).normalised());
}

/// Both as whole numbers at one scale, if a double holds them exactly and `b` is not zero.
std::optional<std::pair<std::int64_t, std::int64_t>> short_fraction(const Decimal& a, const Decimal& b) {
  const std::int32_t scale = std::max(a.scale(), b.scale());
  const auto x = a.rescaled(scale, Rounding::Down).small_coefficient(),
             y = b.rescaled(scale, Rounding::Down).small_coefficient();
  const auto is_exact = [](auto value) { return value && *value >= -kMaxExactInteger && *value <= kMaxExactInteger; };
  if (!is_exact(x) || !is_exact(y) || *y == 0) return std::nullopt;
  return *y < 0 ? std::pair(-*x, -*y) : std::pair(*x, *y);
}

double real_quotient(const Decimal& a, const Decimal& b) {
  const auto whole = short_fraction(a, b);
  return whole ? static_cast<double>(whole->first) / static_cast<double>(whole->second) : divided(a, b).to_double();
}

Decimal whole_part(const Decimal& value) {
  return rounded(value.sign() > 0 && !value.small_coefficient() ? value + Decimal(5, 39) : value, 0, kFloor);
}

Decimal whole_quotient(const Decimal& a, const Decimal& b) {
  const auto whole = short_fraction(a, b);
  return whole ? Decimal(floor_div(whole->first, whole->second)) : whole_part(divided(a, b));
}

Decimal days_of(Date date) {
  return divided(Decimal(TimeZone::local().to_local(date.millis) - kDayZero), Decimal(kMillisPerDay));
}

Date date_of(const Decimal& days) {
  constexpr std::int64_t kMaxDays = 1'000'000'000;
  if (days > Decimal(kMaxDays) || days < Decimal(-kMaxDays))
    throw Error("{} days is out of range for a date", days.to_plain_string());
  return {TimeZone::local().to_instant(*rounded(days * Decimal(kMillisPerDay), 0, kHalfUp).to_integer() + kDayZero)};
}

std::optional<Date> read_date(Text text) {
  // A format ignores a time that follows it, so the longest come first.
  static const std::vector<DateFormat> kFormats = [] {
    std::vector<DateFormat> formats;
    for (const Text mask :
         {"yyyy-MM-dd'T'HH:mm:ss.SSSZ", "yyyy-MM-dd HH:mm:ss", "yyyy-MM-dd", "MMM d, yyyy h:mm:ss a", "M/d/yy h:mm a",
          "EEEE, MMMM d, yyyy", "MMM d, yyyy", "M/d/yy", "h:mm:ss a", "h:mm a", "HH:mm:ss", "HH:mm"}) {
      formats.emplace_back(mask, DateFormat::Options{.locale = "en_US"});
    }
    return formats;
  }();
  for (const DateFormat& format : kFormats) {
    if (const auto instant = format.parse(text)) return Date{instant->millis};
  }
  return std::nullopt;
}

std::optional<Decimal> read_number(Text text) {
  if (auto plain = Decimal::parse(text)) return plain;
  if (const auto date = read_date(text)) return days_of(*date);
  static const std::array kFormats = {NumberFormat("#,##0.###"), NumberFormat("¤#,##0.00;(¤#,##0.00)"),
                                      NumberFormat("#,##0%")};
  for (const NumberFormat& format : kFormats) {
    if (auto number = format.parse_decimal(text)) return *std::move(number);
  }
  return std::nullopt;
}

Decimal number_in(Text text) {
  auto number = read_number(text);
  if (!number) throw Error("{} is neither a number nor a date", shown(text));
  return *std::move(number);
}

bool truth_in(Text text) {
  if (ascii::equal_ignoring_case(text, "false")) return false;
  if (ascii::equal_ignoring_case(text, "true")) return true;
  throw Error("{} is neither TRUE nor FALSE", shown(text));
}

Expr as_number(const Term& term) {
  if (term.type() == Type::String) return call(number_in, {term.value()});
  if (is_temporal(term.type())) return call(days_of, {converted(term.value(), Type::Date)});
  return converted(term.value(), Type::BigNumber);
}

Expr as_text(const Term& term) {
  const bool is_computed = term.origin() != Term::Origin::Field;
  if (is_computed && term.type() == Type::Boolean) return branch(term.value(), string("TRUE"), string("FALSE"));
  if (is_computed && term.type() == Type::Date) return formatted(term.value(), string("EEEE, MMMM d, yyyy"));
  return term.type() == Type::Timestamp ? converted(term.value(), Type::String) : java_text(term.value());
}

}  // namespace

Term::Term(std::vector<Term> branches, const std::function<Expr(std::vector<Expr>)>& combine) {
  Type common = Type::None;
  for (const Term& branch : branches) {
    if (branch.type() == Type::None || branch.type() == common) continue;
    common = common == Type::None                              ? branch.type()
             : is_numeric(common) && is_numeric(branch.type()) ? Type::BigNumber
                                                               : Type::String;
  }
  through_ =
      std::make_shared<std::function<Expr(const Use&)>>([branches = std::move(branches), combine](const Use& use) {
        std::vector<Expr> values;
        for (const Term& branch : branches) values.push_back(branch.through(use));
        return combine(std::move(values));
      });
  value_ = common == Type::None ? null(common) : through([common](const Term& term) {
    return common == Type::String ? as_text(term) : converted(term.value(), common);
  });
}

Term Term::ratio(const Expr& dividend, const Expr& divisor) {
  Term quotient = call(divided, {dividend, divisor});
  quotient.fraction_ = {dividend, divisor};
  return quotient;
}

Expr Term::number() const { return through(as_number); }

Expr Term::real() const {
  return fraction_.empty() ? converted(is_numeric(type()) ? value_ : number(), Type::Number)
                           : call(real_quotient, fraction_);
}

Expr Term::floor() const { return fraction_.empty() ? call(whole_part, {number()}) : call(whole_quotient, fraction_); }

Expr Term::integer() const { return type() == Type::Integer ? value_ : converted(number(), Type::Integer); }

Expr Term::text() const { return through(as_text); }

Expr Term::logical() const {
  return through([](const Term& term) {
    if (term.type() == Type::Boolean) return term.value();
    if (term.type() == Type::String) return call(truth_in, {term.value()});
    return call([](const Decimal& number) noexcept { return number.sign() != 0; }, {as_number(term)});
  });
}

Expr Term::date() const {
  return through([](const Term& term) {
    return is_temporal(term.type()) ? converted(term.value(), Type::Date) : call(date_of, {as_number(term)});
  });
}

Expr compare(Comparison comparison, const Term& a, const Term& b) {
  const Type type = a.type();
  if (type == b.type() && type != Type::Number && type != Type::None)
    return compared_or_null(comparison, a.value(), b.value());
  if (is_temporal(type) && is_temporal(b.type())) return compared_or_null(comparison, a.date(), b.date());
  Expr as_numbers = compared_or_null(comparison, a.number(), b.number());
  if (type != Type::String && b.type() != Type::String) return as_numbers;
  const Expr is_number =
      call([](Text text) { return read_number(text).has_value(); }, {(type == Type::String ? a : b).value()});
  return if_else(is_number, as_numbers, compared_or_null(comparison, a.text(), b.text()));
}

Expr branch(const Expr& condition, const Expr& then, const Expr& otherwise) {
  return choice(call([](bool truth) noexcept -> std::int64_t { return truth ? 0 : 1; }, {condition}),
                {then, otherwise});
}

Expr finite(const Expr& real) {
  const auto checked = [](double value) {
    if (!std::isfinite(value)) throw Error("a function or power is not defined for its argument");
    return value;
  };
  return call(checked, {real});
}

}  // namespace samovar::expr::formula
