#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "base/buffer.h"
#include "expr/expression.h"

/// Those that take a Buffer append their result to it. Positions count UTF-16 units from 0.
namespace samovar::expr {

/// The Strings end to end; NULL if any is.
Expr joined(std::vector<Expr> texts);
std::int64_t length_of(std::string_view text) noexcept;
/// The position of `part` at or after `from`, or -1.
std::int64_t position_of(std::string_view text, std::string_view part, std::int64_t from) noexcept;

/// A length that a function is asked to produce. One beyond the limit for a text is an Error.
std::size_t checked_length(std::int64_t length);
void repeat(std::string_view text, std::int64_t times, Buffer& out);
/// A text that is long enough stays as it is.
void pad_left(std::string_view text, std::string_view filler, std::int64_t width, Buffer& out);
void pad_right(std::string_view text, std::string_view filler, std::int64_t width, Buffer& out);

void keep_digits(std::string_view text, Buffer& out) noexcept;
void remove_digits(std::string_view text, Buffer& out) noexcept;
/// `characters` are ASCII.
void remove_characters(std::string_view text, std::string_view characters, Buffer& out) noexcept;

/// An empty `from` is never found.
void replace_text(std::string_view text, std::string_view from, std::string_view to, Buffer& out) noexcept;
/// Java's String.matches, replaceAll and replaceFirst. A malformed replacement is an Error once it is needed.
bool matches(std::string_view text, std::string_view pattern);
void replace_matches(std::string_view text, std::string_view pattern, std::string_view replacement, Buffer& out);
void replace_first_match(std::string_view text, std::string_view pattern, std::string_view replacement, Buffer& out);

/// Upper-case hexadecimal with `digits` digits for each UTF-16 unit, and back.
void encode_hex(std::string_view text, std::int64_t digits, Buffer& out) noexcept;
void decode_hex(std::string_view hex, std::int64_t digits, Buffer& out);

}  // namespace samovar::expr
