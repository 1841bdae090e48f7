// Java's String.format.

#include <cmath>
#include <map>

#include "base/ascii.h"
#include "base/regex.h"
#include "expr/compiled.h"
#include "expr/conversion.h"
#include "expr/java/methods.h"
#include "expr/library/rounding.h"
#include "expr/library/strings.h"
#include "value/locale.h"
#include "value/text.h"

namespace samovar::expr::java {
namespace {

using Integer = std::int64_t;

/// A conversion, and the text before it.
struct Piece {
  std::string before, flags, conversion;
  std::optional<std::size_t> argument;
  std::size_t width = 0;
  std::optional<Integer> precision;
};

std::vector<Piece> pieces_of(Text pattern) {
  static const Regex kConversion(
      R"(%(?:(?:(\d{1,4})\$)?([-+ 0,(<]*)(\d{1,6})?(?:\.(\d{1,3}))?([tT][a-zA-Z]|[sSdfeExXobBcn%]))?)");
  std::vector<Piece> pieces;
  std::size_t copied = 0, next = 0, last = 0;
  Regex::Matcher match(kConversion);
  for (bool found = match.find(pattern); found; found = match.find_next()) {
    if (!match.group(5))
      throw Error("in the format {}, {} is not supported", shown(pattern), shown(pattern.substr(match.start())));
    const auto number = [&](std::size_t group) { return match.group(group).and_then(ascii::integer); };
    Piece piece{std::string(pattern.substr(copied, match.start() - copied)), std::string(*match.group(2)),
                std::string(*match.group(5))};
    piece.width = number(3).value_or(0);
    piece.precision = number(4);
    if (piece.conversion != "n" && piece.conversion != "%") {
      piece.argument = last = piece.flags.contains('<') ? last : number(1) ? *number(1) - 1 : next++;
    }
    pieces.push_back(std::move(piece));
    copied = match.end();
  }
  pieces.push_back({.before = std::string(pattern.substr(copied))});
  return pieces;
}

struct Argument {
  Text type;
  Value value;
  Text text;
};

std::string with_sign(const Piece& piece, bool negative, std::string digits, const NumberSymbols& symbols) {
  const std::size_t point = std::min(digits.find('.'), digits.size());
  if (point < digits.size()) digits.replace(point, 1, symbols.decimal);
  for (std::size_t end = point; piece.flags.contains(',') && end > 3; end -= 3)
    digits.insert(end - 3, symbols.grouping);
  const bool in_brackets = negative && piece.flags.contains('(');
  const std::string sign = in_brackets                 ? "("
                           : negative                  ? "-"
                           : piece.flags.contains('+') ? "+"
                           : piece.flags.contains(' ') ? " "
                                                       : "";
  if (in_brackets) digits += ')';
  const std::size_t used = sign.size() + text::length(digits);
  return sign + std::string(piece.flags.contains('0') ? std::max(piece.width, used) - used : 0, '0') + digits;
}

std::string print_real(const Piece& piece, const Argument& argument, const NumberSymbols& symbols) {
  const bool is_double = argument.value.type() == Type::Number;
  if (is_double && !std::isfinite(argument.value.number())) return std::string(argument.text);
  const Decimal value = is_double ? Decimal::from_double(argument.value.number()) : argument.value.big_number();
  const bool negative = is_double ? std::signbit(argument.value.number()) : value.sign() < 0;
  const Decimal magnitude = negative ? -value : value;
  const Integer places = piece.precision.value_or(6);
  if (piece.conversion == "f")
    return with_sign(piece, negative, rounded(magnitude, places, kHalfUp).to_plain_string(), symbols);
  const Decimal kept = with_precision(magnitude, places + 1, kHalfUp);
  const auto exponent = static_cast<std::int32_t>(kept.sign() == 0 ? 0 : precision_of(kept) - kept.scale() - 1);
  const std::string mantissa = rounded(kept * Decimal(1, exponent), places, kDown).to_plain_string();
  return with_sign(piece, negative, fmt::format("{}e{:+03}", mantissa, exponent), symbols);
}

std::string print_date(char letter, const Value& value) {
  static const std::map<char, Text> kMasks = {{'Y', "yyyy"},     {'y', "yy"},    {'m', "MM"},      {'d', "dd"},
                                              {'e', "d"},        {'j', "DDD"},   {'B', "MMMM"},    {'b', "MMM"},
                                              {'A', "EEEE"},     {'a', "EEE"},   {'H', "HH"},      {'I', "hh"},
                                              {'M', "mm"},       {'S', "ss"},    {'L', "SSS"},     {'F', "yyyy-MM-dd"},
                                              {'T', "HH:mm:ss"}, {'R', "HH:mm"}, {'D', "MM/dd/yy"}};
  if (!kMasks.contains(letter)) throw Error("the format %t{} is not supported", letter);
  Buffer out;
  format_date(value.type() == Type::Date ? value.date() : value.timestamp().millis, kMasks.at(letter), out);
  return std::string(out.view());
}

std::string print(const Piece& piece, const Argument& argument, const NumberSymbols& symbols) {
  const char conversion = ascii::lower(piece.conversion.front());
  const Value& value = argument.value;
  if (conversion == 'b')
    return value.type() == Type::Boolean ? std::string(argument.text) : value.is_null() ? "false" : "true";
  if (conversion == 's' || value.is_null())
    return std::string(text::substring(argument.text, 0, piece.precision.value_or(-1)));
  if (conversion == 'c' && argument.type == "char") return std::string(argument.text);
  if (conversion == 't' && is_temporal(value.type())) return print_date(piece.conversion[1], value);
  if ((conversion == 'f' || conversion == 'e') && (value.type() == Type::Number || value.type() == Type::BigNumber))
    return print_real(piece, argument, symbols);
  if (value.type() == Type::Integer && argument.type != "char") {
    const Integer whole = value.integer();
    if (conversion == 'd')
      return with_sign(piece, whole < 0, std::string(argument.text.substr(whole < 0 ? 1 : 0)), symbols);
    const std::uint64_t bits =
        argument.type == "long" ? static_cast<std::uint64_t>(whole) : static_cast<std::uint32_t>(whole);
    if (conversion == 'x') return with_sign(piece, false, fmt::format("{:x}", bits), symbols);
    if (conversion == 'o') return with_sign(piece, false, fmt::format("{:o}", bits), symbols);
  }
  throw Error("the format %{} does not take a {}", piece.conversion, boxed(argument.type));
}

void append(const Piece& piece, std::span<const Argument> arguments, const NumberSymbols& symbols, Buffer& out) {
  out.append(piece.before);
  std::string text = piece.conversion == "n" ? "\n" : piece.conversion;
  if (piece.argument) {
    if (*piece.argument >= arguments.size()) throw Error("the format has no value for a %{}", piece.conversion);
    text = print(piece, arguments[*piece.argument], symbols);
    if (piece.conversion.front() != ascii::lower(piece.conversion.front())) text = text::upper(text);
  }
  (piece.flags.contains('-') ? pad_right : pad_left)(text, " ", static_cast<Integer>(piece.width), out);
}

}  // namespace

Expr format(const Expr& pattern, std::span<const Term> arguments, const Expr& locale) {
  Parts inputs = {pattern, locale};
  std::vector<std::string> types;
  for (const Term& argument : arguments) {
    types.emplace_back(unboxed(argument.type));
    inputs.push_back(argument.value());
    inputs.push_back(string_of(argument));
  }
  const auto kernel = [types](std::span<const Column> columns, std::size_t rows, Rejects& rejects) {
    ColumnBuilder out(Type::String, rows);
    std::vector<Argument> values(types.size());
    Buffer text;
    for (std::size_t row = 0; row < rows; ++row) {
      const auto text_of = [&](std::size_t input) { return Cells<Text>(columns[input])[row]; };
      for (std::size_t i = 0; i < types.size(); ++i) {
        const Column& column = columns[2 + 2 * i];
        values[i] = {types[i], column.at(column.size() == 1 ? 0 : row), text_of(3 + 2 * i)};
      }
      try {
        text.clear();
        for (const Piece& piece : compiled<pieces_of>(text_of(0)))
          append(piece, values, compiled<number_symbols>(text_of(1)), text);
        out.add_text(text.view());
      } catch (Error& error) {
        out.add_null();
        rejects.add(row, std::move(error));
      }
    }
    return out.finish();
  };
  return apply(kernel, Type::String, std::move(inputs));
}

}  // namespace samovar::expr::java
