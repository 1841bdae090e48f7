#include <openssl/evp.h>
#include <openssl/rand.h>

#include <array>

#include "expr/javascript/compiled_masks.h"
#include "expr/javascript/modules.h"
#include "expr/javascript/native.h"
#include "expr/library/strings.h"
#include "model/connection.h"
#include "value/binary_text.h"
#include "value/calendar.h"
#include "value/java_number.h"
#include "value/settings.h"
#include "value/text.h"

namespace samovar::js {
namespace {

std::int64_t millis_from(double value) {
  if (!(std::abs(value) <= 9e15)) throw Error("the date is out of range");
  return static_cast<std::int64_t>(value);
}

std::string member(const Handle& object, const char* name) {
  const Handle value = object[name];
  return value.is_missing() ? "" : value.text();
}

DateStyle date_style(const Handle& style) {
  return {member(style, "mask"), member(style, "locale"), member(style, "zone"), member(style, "lenient") != "false"};
}

NumberStyle number_style(const Handle& style) {
  return {member(style, "mask"), member(style, "locale"), member(style, "decimal"), member(style, "grouping"),
          member(style, "currency")};
}

void define_dates(Interpreter& js, const Handle& natives) {
  const auto define = defining(js, natives);
  define("date", [](double millis) { return Instant{millis_from(millis)}; });
  define("millis", [&js](const Handle& date) { return instant_from(js, date).millis; });
  define("setMillis", [](const Handle& date, double millis) { JavaValues::set_millis(date, millis_from(millis)); });
  define("printDate",
         [](double millis, const Handle& style) { return print_date(millis_from(millis), date_style(style)); });
  define("parseDate",
         [](const Handle& text, const Handle& style) { return parse_date(text.text(), date_style(style)); });
  define("zoneName", [](Text zone) { return TimeZone::named(zone).name(); });
  define("weekRule",
         [](Text locale) { return std::array{week_rule(locale).first_day, week_rule(locale).minimal_days}; });
  define("addToDate", [](double millis, int unit, int amount, Text zone) {
    return add_to_date(millis_from(millis), static_cast<DateUnit>(unit), amount, TimeZone::named(zone));
  });
  define("instant", [](int year, int month, int day, double millis, Text zone) {
    return TimeZone::named(zone).to_instant(local_time({year % 1'000'000, month + 1, day}) + millis_from(millis));
  });
  // In the order of java.util.Calendar's constants, and then the days in the month and the year.
  define("calendarFields", [](double millis, Text zone_name, int first_day, int minimal_days) {
    const TimeZone zone = TimeZone::named(zone_name);
    const std::int64_t instant = millis_from(millis), local = zone.to_local(instant), day = day_number(local);
    const CivilTime time = civil_time(local);
    const WeekRule rule{first_day, minimal_days};
    const auto saving = static_cast<int>(zone.saving_at(instant));
    return std::array{time.year > 0 ? 1 : 0,
                      time.year,
                      time.month - 1,
                      week_of_year(day, rule).number,
                      week_of_month(day, rule),
                      time.day,
                      day_of_year(day),
                      day_of_week(day),
                      (time.day - 1) / 7 + 1,
                      time.hour / 12,
                      time.hour % 12,
                      time.hour,
                      time.minute,
                      time.second,
                      time.milli,
                      static_cast<int>(local - instant) - saving,
                      saving,
                      days_in_month(time.year, time.month),
                      is_leap_year(time.year) ? 366 : 365};
  });
}

Decimal decimal_from(const std::string& text) {
  if (auto value = Decimal::parse(text)) return *std::move(value);
  throw Error("{} is not a BigDecimal", shown(text));
}

/// The modes have Java's numbers. Its last, UNNECESSARY, is checked by the caller.
Decimal rounded(const Decimal& value, int scale, int mode) {
  return value.rescaled(scale, static_cast<Rounding>(std::clamp(mode, 0, 6)));
}

void define_numbers(Interpreter& js, const Handle& natives) {
  const auto define = defining(js, natives);
  define("printNumber", [](double value, const Handle& style) { return print_number(value, number_style(style)); });
  define("parseNumber",
         [](const Handle& text, const Handle& style) { return parse_number(text.text(), number_style(style)); });
  define("printDouble", [](double value) { return java_string(value); });
  define("parseDouble", [](Text text) { return parse_java_double(text); });
  define("decimal", [](Text text) { return java_string(decimal_from(text)); });
  define("plainDecimal", [](Text text) { return decimal_from(text).to_plain_string(); });
  define("scaleOf", [](Text text) { return decimal_from(text).scale(); });
  define("stripZeros", [](Text text) { return java_string(decimal_from(text).normalised()); });
  define("rescale",
         [](Text text, int scale, int mode) { return java_string(rounded(decimal_from(text), scale, mode)); });
  define("calculate", [](Text left, Text operation, Text right) {
    const Decimal a = decimal_from(left), b = decimal_from(right);
    if (operation == "+") return java_string(a + b);
    if (operation == "-") return java_string(a - b);
    if (operation == "*") return java_string(a * b);
    return java_string(operation == "/" ? a / b : a % b);
  });
  define("divide", [](Text left, Text right, int scale, int mode) {
    const Decimal a = decimal_from(left) * Decimal(1, -scale), b = decimal_from(right), rest = a % b;
    return java_string(rounded((a - rest) / b + rest / b, 0, mode) * Decimal(1, scale));
  });
}

void define_texts(Interpreter& js, const Handle& natives) {
  const auto define = defining(js, natives);
  define("string", [&js](Text text) { return js.java().make_string(text); });
  define("matches", [](Text text, Text pattern) { return expr::matches(text, pattern); });
  define("split", [](Text text, Text pattern, int limit) { return regex_for(pattern).split(text, limit); });
  define("replaceAll",
         [](Text text, Text pattern, Text by) { return written(expr::replace_matches, text, pattern, by); });
  define("replaceFirst",
         [](Text text, Text pattern, Text by) { return written(expr::replace_first_match, text, pattern, by); });
  // The groups of each match, or with `whole` of the one that covers the text.
  define("findAll", [](Text text, Text pattern, int whole) {
    const Regex& regex = regex_for(pattern);
    Regex::Matcher matcher(regex);
    std::vector<std::vector<std::optional<std::string_view>>> matches;
    for (bool found = whole != 0 ? matcher.matches(text) : matcher.find(text); found;
         found = whole == 0 && matcher.find_next()) {
      auto& groups = matches.emplace_back();
      for (std::size_t i = 0; i <= regex.group_count(); ++i) groups.push_back(matcher.group(i));
    }
    return matches;
  });
  define("encode", [](Text text, Text encoding) {
    auto bytes = binary_from_text(text, encoding);
    if (!bytes) throw Error("{} cannot be written in {}", shown(text), encoding);
    return Bytes{*std::move(bytes)};
  });
  define("decode", [](const Bytes& bytes, Text encoding) { return readable_text_from_binary(bytes.bytes, encoding); });
  define("digest", [](const Bytes& bytes, Text algorithm) {
    std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
    std::size_t size = 0;
    if (EVP_Q_digest(nullptr, algorithm == "SHA" ? "SHA1" : algorithm.c_str(), nullptr, bytes.bytes.data(),
                     bytes.bytes.size(), digest.data(), &size) != 1)
      throw Uncatchable("the digest {} is not supported", shown(algorithm));
    return Bytes{{digest.begin(), digest.begin() + size}};
  });
  define("randomBytes", [] {
    std::array<unsigned char, 16> bytes{};
    SAMOVAR_ASSERT(RAND_bytes(bytes.data(), bytes.size()) == 1);
    return Bytes{{bytes.begin(), bytes.end()}};
  });
  define("capitalise", [](Text text) { return written(text::append_capitalised, text); });
  define("withWideWords", [](Text pattern) { return with_wide_words(pattern); });
  define("revealPassword", [](Text stored) { return reveal_password(stored); });
}

}  // namespace

Handle make_module_natives(Interpreter& js) {
  Handle natives = js.make_object();
  const auto define = defining(js, natives);
  define("require", [&js](Text name) { return js.module(name); });
  define("refuse", [](Text what) {
    throw Uncatchable(
        "the script uses {}, which is not supported. Samovar has no JVM: docs/javascript.md lists the "
        "Java classes that it stands in for",
        what);
  });
  define("print", [](Text text) { fmt::print("{}", text); });
  define("property", [&js](Text name) { return js.variables().find(name); });
  define("environment", [](Text name) {
    const char* value = std::getenv(name.c_str());  // NOLINT(concurrency-mt-unsafe): nothing sets the environment
    return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
  });
  natives.set("locale", js.make(value_settings().locale));
  define_dates(js, natives);
  define_numbers(js, natives);
  define_texts(js, natives);
  return natives;
}

}  // namespace samovar::js
