#include "value/number_format.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "base/ascii.h"
#include "value/java_number.h"
#include "value/powers_of_ten.h"

namespace samovar {
namespace {

constexpr std::string_view kNotANumber = "\uFFFD", kInfinity = "∞";
constexpr int kMaxShortPadding = 24;
/// Doubles tell all decimals of up to 15 digits apart.
constexpr double kFifteenDigits = 1e15;

std::string first_character(const std::string& text) {
  const auto continues = [](char c) { return (c & 0xC0) == 0x80; };
  return {text.begin(), std::find_if_not(text.begin() + 1, text.end(), continues)};
}

std::uint64_t magnitude_of(std::int64_t value) {
  return value < 0 ? 0 - static_cast<std::uint64_t>(value) : static_cast<std::uint64_t>(value);
}

char last_digit(std::uint64_t value) { return static_cast<char>('0' + value % 10); }

char digit_at(std::string_view digits, int index) {
  return index >= 0 && index < std::ssize(digits) ? digits[index] : '0';
}

bool skip(std::string_view& text, std::string_view start) {
  if (!text.starts_with(start)) return false;
  text.remove_prefix(start.size());
  return true;
}

void print_plain(const NumberMask& mask, std::string_view digits, int point, Buffer& out) {
  const int whole = std::max(point, mask.min_whole);
  const int fraction = std::max(static_cast<int>(digits.size()) - point, mask.min_fraction);
  for (int place = whole - 1; place >= 0; --place) {
    out.push_back(digit_at(digits, point - 1 - place));
    if (mask.group_size > 0 && place > 0 && place % mask.group_size == 0) out.append(mask.grouping);
  }
  if (whole == 0 && fraction == 0) out.push_back('0');
  if (fraction > 0 || mask.always_point) out.append(mask.decimal);
  for (int place = 0; place < fraction; ++place) out.push_back(digit_at(digits, point + place));
}

void print_scientific(const NumberMask& mask, std::string_view digits, int point, Buffer& out) {
  // With optional whole digits, as in ##0.#E0, the exponent is a multiple of their number.
  const int step = mask.max_whole;
  const int whole = step > 1 && step > mask.min_whole ? (digits.empty() ? 1 : ((point - 1) % step + step) % step + 1)
                                                      : mask.min_whole;
  const int exponent = digits.empty() ? 0 : point - whole;
  const int total = std::max({static_cast<int>(digits.size()), mask.min_whole + mask.min_fraction, whole});
  for (int i = 0; i < total; ++i) {
    if (i == whole) out.append(mask.decimal);
    out.push_back(digit_at(digits, i));
  }
  if (mask.always_point && total == whole) out.append(mask.decimal);
  out.append(fmt::format("E{}{:0{}}", exponent < 0 ? "-" : "", std::abs(exponent), mask.exponent_digits));
}

/// Which of a mask's two forms a text can still have. Where both affixes match, the longer one wins.
struct Signs {
  bool positive = true, negative = true;

  void match(std::string_view& text, std::string_view if_positive, std::string_view if_negative) {
    positive = positive && text.starts_with(if_positive);
    negative = negative && text.starts_with(if_negative);
    if (positive && negative) {
      positive = if_positive.size() >= if_negative.size();
      negative = if_negative.size() >= if_positive.size();
    }
    if (positive || negative) text.remove_prefix((positive ? if_positive : if_negative).size());
  }
};

/// Moves digits from `text` to `number`, and gives their count.
std::size_t take_digits(std::string_view& text, std::string& number) {
  const auto count = static_cast<std::size_t>(std::ranges::find_if_not(text, ascii::is_digit) - text.begin());
  number += text.substr(0, count);
  text.remove_prefix(count);
  return count;
}

std::int64_t take_exponent(std::string_view& text) {
  std::string_view rest = text;
  if (!skip(rest, "E")) return 0;
  std::string exponent = skip(rest, "-") ? "-" : "";
  if (take_digits(rest, exponent) == 0 || exponent.size() > 9) return 0;
  text = rest;
  return ascii::integer(exponent).value_or(0);
}

}  // namespace

NumberSymbols symbols_of(const Field& field) {
  NumberSymbols symbols = number_symbols();
  if (!field.decimal_symbol.empty()) symbols.decimal = first_character(field.decimal_symbol);
  if (!field.grouping_symbol.empty()) symbols.grouping = first_character(field.grouping_symbol);
  if (!field.currency_symbol.empty()) symbols.currency = field.currency_symbol;
  return symbols;
}

NumberFormat::NumberFormat(std::string_view mask, const NumberSymbols& symbols, bool lenient)
    : mask_(NumberMask::compile(mask, symbols)), lenient_(lenient) {
  const bool simple = mask_.shift == 0 && mask_.decimal.size() == 1 && mask_.grouping.size() == 1;
  prints_short_ = simple && mask_.exponent_digits == 0 && mask_.min_whole <= kMaxShortPadding &&
                  mask_.min_fraction <= kMaxShortPadding;
  scans_short_ = simple && mask_.positive == NumberMask::Affixes{} && mask_.negative == NumberMask::Affixes{"-", ""};
}

NumberFormat NumberFormat::without_shortcuts() const {
  NumberFormat general = *this;
  general.prints_short_ = general.scans_short_ = false;
  return general;
}

void NumberFormat::print(std::int64_t value, Buffer& out) const {
  if (prints_short_) return print_short({magnitude_of(value), 0, value < 0}, out);
  print(Decimal(value), out);
}

void NumberFormat::print(double value, Buffer& out) const {
  const bool negative = std::signbit(value);
  if (prints_short_) {
    const int scale = std::min(mask_.max_fraction, 6);
    const double magnitude = std::abs(value), scaled = magnitude * kExactPowersOfTen[scale];
    if (scaled < kFifteenDigits) {
      const auto nearest =
          static_cast<std::int64_t>(scaled + 0.5);  // NOLINT(bugprone-incorrect-roundings): checked below
      const auto rounded = static_cast<double>(nearest);
      // Either the product is too far from a tie for its own error to matter, or these digits are all there are.
      if (scale == mask_.max_fraction ? std::abs(scaled - rounded) < 0.5 - scaled * 0x1p-52
                                      : rounded / kExactPowersOfTen[scale] == magnitude)
        return print_short({static_cast<std::uint64_t>(nearest), scale, negative}, out);
    }
  }
  if (std::isnan(value)) return out.append(kNotANumber);
  value *= kExactPowersOfTen[mask_.shift];
  if (std::isinf(value)) {
    const NumberMask::Affixes& affixes = negative ? mask_.negative : mask_.positive;
    return out.append(fmt::format("{}{}{}", affixes.prefix, kInfinity, affixes.suffix));
  }
  DoubleDigits digits(value);
  const int kept = digits_to_keep(digits.point());
  if (kept <= 0 && value != 0) {
    // All that is left is whether the first dropped digit rounds up to a 1.
    const DoubleDigits closely(value, 20);
    const bool up = kept == 0 &&
                    (closely.point() > digits.point() || (closely.point() == digits.point() && closely.digits() > "5"));
    return print_digits(negative, up ? "1" : "", digits.point() + 1, out);
  }
  if (value != 0 && kept < std::ssize(digits.digits())) digits = DoubleDigits(value, kept);
  print_digits(negative, digits.digits(), digits.point(), out);
}

void NumberFormat::print(const Decimal& value, Buffer& out) const {
  const bool negative = value.sign() < 0;
  if (prints_short_ && value.scale() >= 0) {
    const int scale = std::min(value.scale(), mask_.max_fraction);
    const auto coefficient = scale == value.scale() ? value.small_coefficient()
                                                    : value.rescaled(scale, Rounding::HalfEven).small_coefficient();
    if (coefficient && scale <= kMaxShortPadding)
      return print_short({magnitude_of(*coefficient), scale, negative}, out);
  }
  const auto digits_of = [](const Decimal& number) {
    return number.sign() == 0 ? "" : (number * Decimal(number.sign(), -number.scale())).to_plain_string();
  };
  Decimal number = value * Decimal(1, -mask_.shift);
  const int point = static_cast<int>(digits_of(number).size()) - number.scale();
  number = number.rescaled(std::min(digits_to_keep(point) - point, number.scale()), Rounding::HalfEven).normalised();
  const std::string digits = digits_of(number);
  print_digits(negative, digits, static_cast<int>(digits.size()) - number.scale(), out);
}

int NumberFormat::digits_to_keep(int point) const {
  return (mask_.exponent_digits > 0 ? mask_.max_whole : point) + mask_.max_fraction;
}

void NumberFormat::print_digits(bool negative, std::string_view digits, int point, Buffer& out) const {
  const NumberMask::Affixes& affixes = negative ? mask_.negative : mask_.positive;
  out.append(affixes.prefix);
  (mask_.exponent_digits > 0 ? print_scientific : print_plain)(mask_, digits, digits.empty() ? 0 : point, out);
  out.append(affixes.suffix);
}

void NumberFormat::print_short(Scaled value, Buffer& out) const {
  auto [rest, scale, negative] = value;
  for (; scale > mask_.min_fraction && rest % 10 == 0; --scale) rest /= 10;
  // The text is written backwards from the middle, so that a copy of a fixed size can take it.
  constexpr std::size_t kRoom = 4 * kMaxShortPadding;
  std::array<char, 2 * kRoom> text;  // NOLINT(cppcoreguidelines-pro-type-member-init): written before it is used
  char* const end = text.data() + kRoom;
  char* start = end;
  for (int place = scale; place < mask_.min_fraction; ++place) *--start = '0';
  for (int place = 0; place < scale; ++place, rest /= 10) *--start = last_digit(rest);
  const int min_whole = start == end ? std::max(mask_.min_whole, 1) : mask_.min_whole;
  if (start != end || mask_.always_point) *--start = mask_.decimal[0];
  int until_group = mask_.group_size > 0 ? mask_.group_size : -1;
  for (int place = 0; rest != 0 || place < min_whole; ++place, --until_group, rest /= 10) {
    if (until_group == 0) {
      *--start = mask_.grouping[0];
      until_group = mask_.group_size;
    }
    *--start = last_digit(rest);
  }
  const NumberMask::Affixes& affixes = negative ? mask_.negative : mask_.positive;
  out.append(affixes.prefix);
  const auto size = static_cast<std::size_t>(end - start);
  char* room = out.room(kRoom);
  std::memcpy(room, start, 16);
  if (size > 16) std::memcpy(room, start, size);
  out.advance(size);
  out.append(affixes.suffix);
}

inline std::optional<NumberFormat::Scaled> NumberFormat::scan_short(std::string_view text) const {
  // Eighteen characters cannot overflow.
  if (!scans_short_ || text.empty() || text.size() > 18) return std::nullopt;
  Scaled number{.negative = text[0] == '-'};
  const char *at = text.begin() + (number.negative ? 1 : 0), *const end = text.end();
  const auto read_digits = [&] {
    const char* const first = at;
    for (; at != end && ascii::is_digit(*at); ++at) number.magnitude = number.magnitude * 10 + (*at - '0');
    return static_cast<int>(at - first);
  };
  if (read_digits() == 0) return std::nullopt;
  while (at != end && *at != mask_.decimal[0]) {
    if (*at++ != mask_.grouping[0] || mask_.group_size == 0 || read_digits() != 3) return std::nullopt;
  }
  if (at == end) return number;
  ++at;
  number.scale = read_digits();
  return at == end ? std::optional(number) : std::nullopt;
}

std::expected<std::string, NumberFormat::Misfit> NumberFormat::scan(std::string_view text) const {
  if (text == kNotANumber) return "NaN";
  Signs signs;
  signs.match(text, mask_.positive.prefix, mask_.negative.prefix);
  std::string number;
  bool odd_group = false;
  if (skip(text, kInfinity)) {
    number = "Infinity";
  } else {
    take_digits(text, number);
    while (mask_.group_size > 0 && mask_.grouping != mask_.decimal) {
      std::string_view group = text;
      while (skip(group, mask_.grouping)) {
      }
      const auto size = static_cast<int>(take_digits(group, number));
      if (size == 0) break;
      text = group;
      odd_group = size != 3 && size != mask_.group_size;
    }
    const auto decimals = static_cast<std::int64_t>(skip(text, mask_.decimal) ? take_digits(text, number) : 0);
    if (number.empty()) return std::unexpected(Misfit::Syntax);
    number += fmt::format("E{}", take_exponent(text) - decimals - mask_.shift);
  }
  signs.match(text, mask_.positive.suffix, mask_.negative.suffix);
  if (signs.positive == signs.negative || (!lenient_ && !text.empty())) return std::unexpected(Misfit::Syntax);
  if (odd_group && !lenient_) return std::unexpected(Misfit::Grouping);
  return signs.negative ? '-' + number : number;
}

std::expected<std::int64_t, NumberFormat::Misfit> NumberFormat::parse_integer(std::string_view text) const {
  if (const auto number = scan_short(text)) {
    auto whole = static_cast<std::int64_t>(number->magnitude);
    if (number->scale > 0) whole /= kPowersOfTen[number->scale];
    return number->negative ? -whole : whole;
  }
  const auto number = parse_decimal(text);
  if (!number) return std::unexpected(number.error());
  if (const auto whole = number->to_integer()) return *whole;
  return std::unexpected(Misfit::Overflow);
}

std::expected<double, NumberFormat::Misfit> NumberFormat::parse_number(std::string_view text) const {
  if (const auto number = scan_short(text); number && number->magnitude <= kMaxExactInteger) {
    const double magnitude =
        static_cast<double>(static_cast<std::int64_t>(number->magnitude)) / kExactPowersOfTen[number->scale];
    return number->negative ? -magnitude : magnitude;
  }
  const auto number = scan(text);
  if (!number) return std::unexpected(number.error());
  const double value = parse_java_double(*number).value_or(0);
  if (std::isinf(value) && !number->ends_with("Infinity")) return std::unexpected(Misfit::Overflow);
  return value;
}

std::expected<Decimal, NumberFormat::Misfit> NumberFormat::parse_decimal(std::string_view text) const {
  if (const auto number = scan_short(text)) {
    const auto coefficient = static_cast<std::int64_t>(number->magnitude);
    return Decimal(number->negative ? -coefficient : coefficient, number->scale);
  }
  const auto number = scan(text);
  if (!number) return std::unexpected(number.error());
  if (auto value = Decimal::parse(*number)) return *std::move(value);
  return std::unexpected(Misfit::Overflow);
}

}  // namespace samovar
