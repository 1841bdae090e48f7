#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "base/buffer.h"
#include "value/field.h"

/// Users' text, in UTF-8, with the meaning that Java gives it: lengths and positions count UTF-16 units.
namespace samovar::text {

bool is_ascii(std::string_view text);
std::size_t length(std::string_view text);
/// The byte at which unit `position` starts, or the size if the text is shorter. A surrogate pair is never split:
/// a position inside one means its end.
std::size_t byte_offset(std::string_view text, std::size_t position);
/// The units from `begin` up to `end`, or as many of them as there are.
std::string_view substring(std::string_view text, std::size_t begin, std::size_t end = std::string_view::npos);

/// Consumes the first character of a text that is not empty. A malformed byte gives U+FFFD.
char32_t take_character(std::string_view& text);
void append_character(char32_t character, Buffer& out);
std::u16string to_utf16(std::string_view text);
/// Half of a surrogate pair becomes '?'.
std::string from_utf16(std::u16string_view units);

/// Java's Character.isWhitespace, which leaves out the no-break spaces.
bool is_space(char32_t character);
bool is_letter_or_digit(char32_t character);
/// Without the is_space() characters at those ends, as Kettle trims.
std::string_view trimmed(std::string_view text, Trim ends = Trim::Both);

/// Each appends the changed text to `out`.
void append_upper(std::string_view text, Buffer& out);
void append_lower(std::string_view text, Buffer& out);
/// Upper case for the first letter of each word, and lower case for the others.
void append_capitalised(std::string_view text, Buffer& out);
std::string upper(std::string_view text);
std::string lower(std::string_view text);
bool equal_ignoring_case(std::string_view a, std::string_view b);

/// Appends `text` with spaces after it, or cut short, so that it is `width` long.
void append_padded(std::string_view text, std::size_t width, Buffer& out);
/// Appends `width` units of `filler`, repeated as needed.
void append_filler(std::string_view filler, std::size_t width, Buffer& out);

}  // namespace samovar::text
