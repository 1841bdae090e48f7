#pragma once

#include <cstddef>
#include <string>
#include <string_view>

/// An .xlsx file spells the characters that XML cannot hold as _xHHHH_.
namespace samovar::excel {

/// Resolves those spellings in `text`, from `start` on.
void unescape_xlsx_text(std::string& text, std::size_t start = 0);
/// The text with those spellings, for an XML library to write.
std::string escaped_xlsx_text(std::string_view text);
/// The same, as the content of an element.
void append_xlsx_content(std::string_view text, std::string& xml);

}  // namespace samovar::excel
