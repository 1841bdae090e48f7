#include <unicode/uchar.h>

#include <array>

#include "base/ascii.h"
#include "base/regex.h"
#include "expr/compiled.h"
#include "expr/conversion.h"
#include "expr/formula/functions.h"
#include "expr/library/markup.h"
#include "expr/library/strings.h"
#include "value/text.h"

namespace samovar::expr::formula {
namespace {

using Integer = std::int64_t;

std::size_t count_of(Integer count) {
  if (count < 0) throw Error("a count of characters cannot be {}", count);
  return count;
}

std::size_t index_of(Integer position) {
  if (position < 1) throw Error("positions in a text start at 1, not {}", position);
  return position - 1;
}

Text left(Text text, Integer count) { return text::substring(text, 0, count_of(count)); }
Text right(Text text, Integer count) {
  return text::substring(text, std::max<Integer>(length_of(text) - static_cast<Integer>(count_of(count)), 0));
}
Text middle(Text text, Integer start, Integer count) { return left(text::substring(text, index_of(start)), count); }

void patch(Text text, Integer start, Integer count, Text with, Buffer& out) {
  out.append(text::substring(text, 0, index_of(start)));
  out.append(with);
  out.append(text::substring(text, index_of(start) + count_of(count)));
}

void replace_occurrence(Text text, Text from, Text to, Integer which, Buffer& out) {
  std::size_t at = text.find(from);
  for (std::size_t skipped = index_of(which); skipped > 0 && at != Text::npos; --skipped) at = text.find(from, at + 1);
  if (at == Text::npos || from.empty()) return out.append(text);
  for (const Text part : {text.substr(0, at), to, text.substr(at + from.size())}) out.append(part);
}

Integer find(Text part, Text text, Integer start) {
  const Integer position = position_of(text, part, static_cast<Integer>(index_of(start)));
  if (position < 0) throw Error("{} is not in {}; test for that with ISERROR", shown(part), shown(text));
  return position + 1;
}

Regex::Matcher wildcard_matcher(Text pattern) {
  return Regex::Matcher(
      Regex("(?i)" + ascii::replaced(ascii::replaced(Regex::quote(pattern), "\\?", "."), "\\*", ".*?")));
}

Integer search(Text pattern, Text text, Integer start) {
  Regex::Matcher& matcher = compiled<wildcard_matcher>(pattern);
  if (!matcher.find(text, text::byte_offset(text, index_of(start)))) {
    throw Error("{} is not in {}; test for that with ISERROR", shown(pattern), shown(text));
  }
  return length_of(text.substr(0, matcher.start())) + 1;
}

Regex like_regex(Text pattern) { return Regex(ascii::replaced(ascii::replaced(pattern, "*", ".*"), "%", ".*")); }

Integer occurrences(Text text, Text part) noexcept {
  Integer count = 0;
  for (std::size_t at = 0; !part.empty() && (at = text.find(part, at)) != Text::npos; at += part.size()) ++count;
  return count;
}

void squeeze(Text text, Buffer& out) noexcept {
  bool after_space = false;
  for (text = text::trimmed(text); !text.empty();) {
    const char32_t character = text::take_character(text);
    if (!std::exchange(after_space, text::is_space(character)) || !after_space) text::append_character(character, out);
  }
}

/// Unlike a spreadsheet's, it lowers no letter.
void proper(Text text, Buffer& out) noexcept {
  for (bool in_word = false; !text.empty();) {
    const auto character = static_cast<UChar32>(text::take_character(text));
    text::append_character(in_word ? character : u_totitle(character), out);
    in_word = u_isalpha(character) != 0;
  }
}

void clean(Text text, Buffer& out) noexcept {
  while (!text.empty()) {
    const auto character = static_cast<UChar32>(text::take_character(text));
    if (u_isISOControl(character) == 0 && u_isdefined(character) != 0) text::append_character(character, out);
  }
}

template <Integer kLargest>
std::string character(Integer code) {
  if (code < 0 || code > kLargest) throw Error("a character code must be from 0 to {}, not {}", kLargest, code);
  return text::from_utf16(std::u16string(1, static_cast<char16_t>(code)));
}

Integer code(Text text) {
  if (text.empty()) throw Error("an empty text has no character code");
  return text::take_character(text);
}

void encode_for_url(Text text, Buffer& out) noexcept { encode_url(text, "%20", out); }

Term concatenate(Arguments a) {
  std::vector<Expr> texts;
  for (const Term& term : a) texts.push_back(term.text());
  return joined(std::move(texts));
}

Term as_text(Arguments a) {
  if (a.size() == 1) return a[0].text();
  return a[0].through([mask = a[1].text()](const Term& term) {
    return formatted(is_numeric(term.type()) || is_temporal(term.type()) ? term.value() : term.number(), mask);
  });
}

std::string decimals_mask(Integer decimals, bool ungrouped) {
  constexpr Integer kMostDecimals = 340;
  return (ungrouped ? "0" : "#,##0") + (decimals > 0 ? "." + std::string(std::min(decimals, kMostDecimals), '0') : "");
}

Term fixed(Arguments a) {
  return formatted(a[0].number(),
                   a.size() == 1 ? string("#,##0.###") : call_with(decimals_mask, a.subspan(1), {boolean(false)}));
}

Term dollars(Arguments a) {
  const auto mask = [](Integer decimals) { return fmt::format("¤{0};(¤{0})", decimals_mask(decimals, false)); };
  return formatted(a[0].number(), call_with(mask, a.subspan(1), {integer(2)}));
}

Term text_or_empty(Arguments a) {
  return a[0].through([](const Term& term) {
    return term.type() == Type::String ? term.value() : call(left, {term.text(), integer(0)});
  });
}

constexpr auto kTextFunctions = std::to_array<Definition>({
    {"LEN", 1, 1, lifted<length_of>},
    {"UPPER", 1, 1, lifted<text::append_upper>},
    {"LOWER", 1, 1, lifted<text::append_lower>},
    {"PROPER", 1, 1, lifted<proper>},
    {"TRIM", 1, 1, lifted<squeeze>},
    {"CLEAN", 1, 1, lifted<clean>},
    {"LEFT", 1, 2, [](Arguments a) -> Term { return call_with(left, a, {integer(1)}); }},
    {"RIGHT", 1, 2, [](Arguments a) -> Term { return call_with(right, a, {integer(1)}); }},
    {"MID", 3, 3, lifted<middle>},
    {"FIND", 2, 3, [](Arguments a) -> Term { return call_with(find, a, {integer(1)}); }},
    {"SEARCH", 2, 3, [](Arguments a) -> Term { return call_with(search, a, {integer(1)}); }},
    {"REPLACE", 4, 4, lifted<patch>},
    {"SUBSTITUTE", 3, 4,
     [](Arguments a) { return a.size() == 3 ? lifted<replace_text>(a) : lifted<replace_occurrence>(a); }},
    {"REPT", 2, 2,
     lifted<[](Text text, Integer times, Buffer& out) { repeat(text, static_cast<Integer>(count_of(times)), out); }>},
    {"CONCATENATE", 1, kAny, concatenate},
    {"STRINGCOUNT", 2, 2, lifted<occurrences>},
    {"EXACT", 2, 2, [](Arguments a) -> Term { return compare(Comparison::Equal, a[0], a[1]); }},
    {"CONTAINS", 2, 2, lifted<[](Text text, Text part) noexcept { return text.contains(part); }>},
    {"BEGINSWITH", 2, 2, lifted<[](Text text, Text part) noexcept { return text.starts_with(part); }>},
    {"ENDSWITH", 2, 2, lifted<[](Text text, Text part) noexcept { return text.ends_with(part); }>},
    {"LIKE", 2, 2, lifted<[](Text text, Text pattern) { return compiled<like_regex>(pattern).found_in(text); }>},
    {"CHAR", 1, 1, lifted<character<0xFF>>},
    {"UNICHAR", 1, 1, lifted<character<0xFFFF>>},
    {"CODE", 1, 1, lifted<code>},
    {"UNICODE", 1, 1, lifted<code>},
    {"URLENCODE", 1, 1, lifted<encode_for_url>},
    {"T", 1, 1, text_or_empty},
    {"TEXT", 1, 2, as_text},
    {"FIXED", 1, 3, fixed},
    {"DOLLAR", 1, 2, dollars},
});

}  // namespace

std::span<const Definition> text_functions() { return kTextFunctions; }

}  // namespace samovar::expr::formula
