#include "value/text.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>

#include <unicode/bytestream.h>
#include <unicode/casemap.h>
#include <unicode/uchar.h>
#include <unicode/utf16.h>
#include <unicode/utf8.h>

#include "base/ascii.h"

namespace samovar::text {
namespace {

bool is_continuation(char byte) { return (byte & 0xC0) == 0x80; }

/// The UTF-16 units of the character that starts with this byte.
std::size_t units_of(char byte) {
  return static_cast<std::size_t>(!is_continuation(byte)) + static_cast<std::size_t>((byte & 0xF8) == 0xF0);
}

class BufferSink : public icu::ByteSink {
 public:
  explicit BufferSink(Buffer& out) : out_(out) {}
  void Append(const char* bytes, std::int32_t size) override { out_.append({bytes, static_cast<std::size_t>(size)}); }

 private:
  Buffer& out_;
};

using UnicodeCaseMap = void (*)(const char*, std::uint32_t, icu::StringPiece, icu::ByteSink&, icu::Edits*, UErrorCode&);

/// Changes the letters of Latin-1 that lie 32 from their other case, from `first` on. False if the text has any other
/// character beyond ASCII.
bool change_latin1(std::span<char> text, unsigned char first) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    if ((text[i] & 0x80) == 0) continue;
    if (text[i] != '\xC3' || ++i == text.size()) return false;
    const auto second = static_cast<unsigned char>(text[i]);
    const unsigned place = second % 32;
    if (place == 31) return false;                              // ß and ÿ.
    if (second - place == first && place != 23) text[i] ^= 32;  // Not × and ÷.
  }
  return true;
}

template <char (*kChangeAscii)(char), unsigned char kFirstLatin1, UnicodeCaseMap kChangeUnicode>
void append_in_case(std::string_view text, Buffer& out) {
  char* changed = out.room(text.size());
  char bits = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    changed[i] = kChangeAscii(text[i]);
    bits |= text[i];
  }
  if ((bits & 0x80) == 0 || change_latin1({changed, text.size()}, kFirstLatin1)) return out.advance(text.size());
  BufferSink sink(out);
  UErrorCode status = U_ZERO_ERROR;
  kChangeUnicode("", 0, icu::StringPiece(text.data(), static_cast<std::int32_t>(text.size())), sink, nullptr, status);
}

UChar32 folded(char32_t character) { return u_tolower(u_toupper(static_cast<UChar32>(character))); }

}  // namespace

bool is_ascii(std::string_view text) {
  std::uint64_t bits = 0;
  std::size_t at = 0;
  for (std::uint64_t word = 0; at + sizeof word <= text.size(); at += sizeof word) {
    std::memcpy(&word, text.data() + at, sizeof word);
    bits |= word;
  }
  for (; at < text.size(); ++at) bits |= static_cast<unsigned char>(text[at]);
  return (bits & 0x8080808080808080) == 0;
}

std::size_t length(std::string_view text) {
  if (is_ascii(text)) return text.size();
  std::size_t units = 0;
  for (const char byte : text) units += units_of(byte);
  return units;
}

std::size_t byte_offset(std::string_view text, std::size_t position) {
  if (position >= text.size()) return text.size();
  if (is_ascii(text.substr(0, position))) return position;
  std::size_t at = 0;
  for (std::size_t units = 0; at < text.size() && (units < position || is_continuation(text[at])); ++at) {
    units += units_of(text[at]);
  }
  return at;
}

std::string_view substring(std::string_view text, std::size_t begin, std::size_t end) {
  text = text.substr(0, byte_offset(text, end));
  return text.substr(byte_offset(text, begin));
}

char32_t take_character(std::string_view& text) {
  std::size_t size = 0;
  UChar32 character = 0;
  U8_NEXT_OR_FFFD(text.data(), size, text.size(), character);
  text.remove_prefix(size);
  return character;
}

void append_character(char32_t character, Buffer& out) {
  char* bytes = out.room(U8_MAX_LENGTH);
  std::size_t size = 0;
  U8_APPEND_UNSAFE(bytes, size, character);
  out.advance(size);
}

std::u16string to_utf16(std::string_view text) {
  std::u16string units(text.size(), u'\0');
  std::size_t size = 0;
  while (!text.empty()) {
    const char32_t character = take_character(text);
    U16_APPEND_UNSAFE(units, size, character);
  }
  units.resize(size);
  return units;
}

std::string from_utf16(std::u16string_view units) {
  Buffer out;
  for (std::size_t at = 0; at < units.size();) {
    char32_t character = 0;
    U16_NEXT(units, at, units.size(), character);
    append_character(U_IS_SURROGATE(character) ? U'?' : character, out);
  }
  return std::string(out.view());
}

bool is_space(char32_t character) {
  if (character < 0x80) return (character >= '\t' && character <= '\r') || (character >= 0x1C && character <= ' ');
  return u_isWhitespace(static_cast<UChar32>(character)) != 0;
}

bool is_letter_or_digit(char32_t character) { return u_isalnum(static_cast<UChar32>(character)) != 0; }

std::string_view trimmed(std::string_view text, Trim ends) {
  const bool trims_left = ends == Trim::Left || ends == Trim::Both,
             trims_right = ends == Trim::Right || ends == Trim::Both;
  while (trims_left && text.starts_with(' ')) text.remove_prefix(1);
  while (trims_right && text.ends_with(' ')) text.remove_suffix(1);
  const auto is_plain = [](char byte) { return static_cast<signed char>(byte) > ' '; };
  while (trims_left && !text.empty() && !is_plain(text.front())) {
    std::string_view rest = text;
    if (!is_space(take_character(rest))) break;
    text = rest;
  }
  while (trims_right && !text.empty() && !is_plain(text.back())) {
    std::size_t start = text.size() - 1;
    while (start > 0 && is_continuation(text[start])) --start;
    std::string_view last = text.substr(start);
    if (!is_space(take_character(last)) || !last.empty()) break;
    text = text.substr(0, start);
  }
  return text;
}

void append_upper(std::string_view text, Buffer& out) {
  append_in_case<ascii::upper, 0xA0, icu::CaseMap::utf8ToUpper>(text, out);
}

void append_lower(std::string_view text, Buffer& out) {
  append_in_case<ascii::lower, 0x80, icu::CaseMap::utf8ToLower>(text, out);
}

void append_capitalised(std::string_view text, Buffer& out) {
  for (bool in_word = false; !text.empty();) {
    if (const char byte = text.front(); (byte & 0x80) == 0) {
      const char small = ascii::lower(byte);
      out.push_back(in_word ? small : ascii::upper(byte));
      in_word = (small >= 'a' && small <= 'z') || ascii::is_digit(byte) || byte == '_';
      text.remove_prefix(1);
    } else {
      const auto character = static_cast<UChar32>(take_character(text));
      append_character(in_word ? u_tolower(character) : u_toupper(character), out);
      in_word = is_letter_or_digit(character);
    }
  }
}

std::string upper(std::string_view text) {
  Buffer out;
  append_upper(text, out);
  return std::string(out.view());
}

std::string lower(std::string_view text) {
  Buffer out;
  append_lower(text, out);
  return std::string(out.view());
}

bool equal_ignoring_case(std::string_view a, std::string_view b) {
  while (!a.empty() && !b.empty()) {
    if (folded(take_character(a)) != folded(take_character(b))) return false;
  }
  return a.empty() && b.empty();
}

void append_padded(std::string_view text, std::size_t width, Buffer& out) {
  text = substring(text, 0, width);
  out.append(text);
  const std::size_t missing = width - std::min(width, length(text));
  std::memset(out.extend(missing), ' ', missing);
}

void append_filler(std::string_view filler, std::size_t width, Buffer& out) {
  const std::size_t step = length(filler);
  if (step == 0) return;
  for (; width >= step; width -= step) out.append(filler);
  out.append(substring(filler, 0, width));
}

}  // namespace samovar::text
