#pragma once

#include <string_view>

#include "base/buffer.h"

/// Each that takes a Buffer appends its result to it.
namespace samovar::expr {

/// Characters beyond ASCII become references too: HTML's by their HTML 4 names where they have one.
void escape_xml(std::string_view text, Buffer& out) noexcept;
void escape_html(std::string_view text, Buffer& out) noexcept;
/// An unknown reference stays as it is.
void unescape_xml(std::string_view text, Buffer& out) noexcept;
void unescape_html(std::string_view text, Buffer& out) noexcept;
/// Doubles single quotes.
void escape_sql(std::string_view text, Buffer& out) noexcept;
/// A "]]>" in the text does not end the section.
void wrap_in_cdata(std::string_view text, Buffer& out) noexcept;
/// Percent-encodes UTF-8, with `space` for a space.
void encode_url(std::string_view text, std::string_view space, Buffer& out) noexcept;

/// It loads nothing that the document refers to.
bool is_well_formed_xml(std::string_view bytes);

}  // namespace samovar::expr
