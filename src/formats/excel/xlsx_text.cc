#include "formats/excel/xlsx_text.h"

#include <fmt/format.h>

#include <charconv>
#include <iterator>
#include <optional>

#include "formats/excel/xml_scanner.h"

namespace samovar::excel {
namespace {

constexpr std::size_t kEscapeSize = 7;

/// The UTF-16 unit spelled at the start of `text`.
std::optional<char32_t> escaped_unit(std::string_view text) {
  if (text.size() < kEscapeSize || !text.starts_with("_x") || text[6] != '_') return std::nullopt;
  std::uint32_t unit = 0;
  if (std::from_chars(&text[2], &text[6], unit, 16).ptr != &text[6]) return std::nullopt;
  return unit;
}

void append_escaped(std::string_view text, bool as_content, std::string& out) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto c = static_cast<unsigned char>(text[at]);
    if (as_content && (c == '&' || c == '<' || c == '>' || c == '\r')) {
      out += c == '&' ? "&amp;" : c == '<' ? "&lt;" : c == '>' ? "&gt;" : "&#13;";
    } else if ((c < ' ' && c != '\t' && c != '\n') || (c == '_' && escaped_unit(text.substr(at)))) {
      fmt::format_to(std::back_inserter(out), "_x{:04X}_", c);
    } else if (c == 0xEF && (text.substr(at, 3) == "\uFFFE" || text.substr(at, 3) == "\uFFFF")) {
      at += 2;
      out += text[at] == '\xBE' ? "_xFFFE_" : "_xFFFF_";
    } else {
      out += text[at];
    }
  }
}

}  // namespace

void unescape_xlsx_text(std::string& text, std::size_t start) {
  start = text.find("_x", start);
  if (start == std::string::npos) return;
  const std::string escaped = text.substr(start);
  text.resize(start);
  for (std::string_view rest = escaped; !rest.empty();) {
    auto code = escaped_unit(rest);
    if (!code) text += rest.front();
    rest.remove_prefix(code ? kEscapeSize : 1);
    if (!code) continue;
    if (const auto low = escaped_unit(rest); (*code & 0xFC00) == 0xD800 && low && (*low & 0xFC00) == 0xDC00) {
      code = 0x10000 + ((*code & 0x3FF) << 10) + (*low & 0x3FF);
      rest.remove_prefix(kEscapeSize);
    }
    append_code_point(*code, text);
  }
}

std::string escaped_xlsx_text(std::string_view text) {
  std::string escaped;
  append_escaped(text, false, escaped);
  return escaped;
}

void append_xlsx_content(std::string_view text, std::string& xml) { append_escaped(text, true, xml); }

}  // namespace samovar::excel
