#include "expr/library/strings.h"

#include <unicode/uchar.h>

#include <algorithm>
#include <charconv>

#include "base/ascii.h"
#include "base/regex.h"
#include "expr/compiled.h"
#include "expr/function.h"
#include "expr/library/arithmetic.h"
#include "value/text.h"

namespace samovar::expr {
namespace {

void filter_digits(Text text, bool keeps_digits, Buffer& out) {
  if (text::is_ascii(text)) {
    char* const kept = out.room(text.size());
    std::size_t size = 0;
    for (const char c : text) {
      kept[size] = c;
      size += static_cast<std::size_t>(ascii::is_digit(c) == keeps_digits);
    }
    return out.advance(size);
  }
  while (!text.empty()) {
    const Text before = text;
    const bool is_digit = u_isdigit(static_cast<UChar32>(text::take_character(text))) != 0;
    if (is_digit == keeps_digits) out.append(before.substr(0, before.size() - text.size()));
  }
}

std::size_t missing_length(Text text, std::int64_t width) {
  return checked_length(std::max(width, length_of(text)) - length_of(text));
}

/// A pattern, and the replacement that was last used with it.
class Search {
 public:
  static Search of(Text pattern) { return Search(Regex(pattern)); }

  bool matches(Text text) const { return regex_.matches(text); }
  void replace(Text text, Text replacement, bool all, Buffer& out) {
    if (!replacement_ || replacement != replacement_text_) {
      if (!regex_.found_in(text)) return out.append(text);
      replacement_ = Regex::Replacement(regex_, replacement);
      replacement_text_ = replacement;
    }
    all ? matcher_.replace_all(text, *replacement_, out) : matcher_.replace_first(text, *replacement_, out);
  }

 private:
  explicit Search(const Regex& regex) : regex_(regex), matcher_(regex) {}

  Regex regex_;
  Regex::Matcher matcher_;
  std::string replacement_text_;
  std::optional<Regex::Replacement> replacement_;
};

}  // namespace

Expr joined(std::vector<Expr> texts) {
  const auto kernel = [](std::span<const Column> arguments, std::size_t rows, Rejects&) {
    const std::vector<Cells<Text>> parts(arguments.begin(), arguments.end());
    ColumnBuilder out(Type::String, rows);
    for (std::size_t row = 0; row < rows; ++row) {
      if (std::ranges::any_of(parts, [row](const Cells<Text>& part) { return part.is_null(row); })) {
        out.add_null();
        continue;
      }
      for (const Cells<Text>& part : parts) out.text_buffer().append(part[row]);
      out.end_text();
    }
    return out.finish();
  };
  return apply(kernel, Type::String, std::move(texts), false);
}

std::int64_t length_of(Text text) noexcept { return static_cast<std::int64_t>(text::length(text)); }

std::int64_t position_of(Text text, Text part, std::int64_t from) noexcept {
  const std::size_t at = text.find(part, text::byte_offset(text, std::max<std::int64_t>(from, 0)));
  return at == Text::npos ? -1 : length_of(text.substr(0, at));
}

std::size_t checked_length(std::int64_t length) {
  constexpr std::int64_t kLongest = 16 << 20;
  if (length > kLongest) throw Error("a text of {} characters is beyond the limit of {}", length, kLongest);
  return std::max<std::int64_t>(length, 0);
}

void repeat(Text text, std::int64_t times, Buffer& out) {
  text::append_filler(text, checked_length(checked_multiply(length_of(text), times)), out);
}

void pad_left(Text text, Text filler, std::int64_t width, Buffer& out) {
  if (const std::size_t step = text::length(filler); step != 0) {
    // The filler's end meets the text.
    const std::size_t missing = missing_length(text, width);
    out.append(text::substring(filler, step - missing % step));
    text::append_filler(filler, missing - missing % step, out);
  }
  out.append(text);
}

void pad_right(Text text, Text filler, std::int64_t width, Buffer& out) {
  out.append(text);
  text::append_filler(filler, missing_length(text, width), out);
}

void keep_digits(Text text, Buffer& out) noexcept { filter_digits(text, true, out); }
void remove_digits(Text text, Buffer& out) noexcept { filter_digits(text, false, out); }

void remove_characters(Text text, Text characters, Buffer& out) noexcept {
  char* const start = out.room(text.size());
  out.advance(std::ranges::copy_if(text, start, [&](char c) { return !std::ranges::contains(characters, c); }).out -
              start);
}

void replace_text(Text text, Text from, Text to, Buffer& out) noexcept {
  for (std::size_t at = 0; !from.empty() && (at = text.find(from)) != Text::npos;
       text.remove_prefix(at + from.size())) {
    out.append(text.substr(0, at));
    out.append(to);
  }
  out.append(text);
}

bool matches(Text text, Text pattern) { return compiled<Search::of>(pattern).matches(text); }

void replace_matches(Text text, Text pattern, Text replacement, Buffer& out) {
  compiled<Search::of>(pattern).replace(text, replacement, true, out);
}

void replace_first_match(Text text, Text pattern, Text replacement, Buffer& out) {
  compiled<Search::of>(pattern).replace(text, replacement, false, out);
}

void encode_hex(Text text, std::int64_t digits, Buffer& out) noexcept {
  for (const char16_t unit : text::to_utf16(text)) {
    for (std::int64_t digit = digits - 1; digit >= 0; --digit)
      out.push_back("0123456789ABCDEF"[(unit >> (4 * digit)) & 0xF]);
  }
}

void decode_hex(Text hex, std::int64_t digits, Buffer& out) {
  std::u16string units;
  for (Text rest = hex; !rest.empty();) {
    // Digits that are missing are the first unit's leading zeros.
    const char* const end = rest.data() + (rest.size() - 1) % digits + 1;
    std::uint16_t unit = 0;
    if (std::from_chars(rest.data(), end, unit, 16).ptr != end) throw Error("{} is not hexadecimal", shown(hex));
    units += static_cast<char16_t>(unit);
    rest.remove_prefix(end - rest.data());
  }
  out.append(text::from_utf16(units));
}

}  // namespace samovar::expr
