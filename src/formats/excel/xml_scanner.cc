#include "formats/excel/xml_scanner.h"

#include <simdutf.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <utility>

namespace samovar::excel {
namespace {

constexpr std::size_t kScanBytes = std::size_t{1} << 17, kMaxTokenBytes = std::size_t{64} << 20;

/// The buffer's terminating NUL ends every run too, so the loops need no other bound.
constexpr auto kEndsName = [] {
  std::array<bool, 256> ends{};
  for (const char c : {'\0', ' ', '\t', '\r', '\n', '/', '>', '='}) ends[static_cast<unsigned char>(c)] = true;
  return ends;
}();

bool is_space(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }

std::string_view take_local_name(const char*& at) {
  const char* start = at;
  for (; !kEndsName[static_cast<unsigned char>(*at)]; ++at) {
    if (*at == ':') start = at + 1;
  }
  return {start, at};
}

std::optional<char32_t> referenced_character(std::string_view name) {
  if (name == "amp") return '&';
  if (name == "lt") return '<';
  if (name == "gt") return '>';
  if (name == "quot") return '"';
  if (name == "apos") return '\'';
  if (!name.starts_with('#')) return std::nullopt;
  const bool hex = name.starts_with("#x");
  std::uint32_t code = 0;
  const char* end = name.data() + name.size();
  const auto result = std::from_chars(name.data() + (hex ? 2 : 1), end, code, hex ? 16 : 10);
  return result.ec == std::errc() && result.ptr == end ? std::optional<char32_t>(code) : std::nullopt;
}

}  // namespace

void append_code_point(char32_t code, std::string& out) {
  std::array<char, 4> bytes{};
  const std::size_t count = simdutf::convert_utf32_to_utf8(&code, 1, bytes.data());
  out += count > 0 ? std::string_view(bytes.data(), count) : "\uFFFD";
}

XmlScanner::XmlScanner(ReadBytes read, std::string part) : read_(std::move(read)), part_(std::move(part)) {}

XmlScanner::Token XmlScanner::next() {
  start_ = end_;
  if (std::exchange(closes_itself_, false)) {
    --depth_;
    return Token::Close;
  }
  do {
    if (const auto token = scan()) return *token;
  } while (refill());
  if (depth_ != 0 || buffer_.contains('<')) throw damaged("its XML is malformed or cut short");
  return Token::End;
}

std::optional<XmlScanner::Token> XmlScanner::scan() {
  const char* at = buffer_.data() + start_;
  const std::string_view rest(at, buffer_.size() - start_);
  const auto ends_at = [&](const char* end, Token token) {
    end_ = end - buffer_.data();
    return token;
  };
  const auto text_until = [&](std::size_t skip, std::string_view closing, bool kept) -> std::optional<Token> {
    const std::size_t end = rest.find(closing, skip);
    if (end == std::string_view::npos) return std::nullopt;
    text_ = kept ? rest.substr(skip, end - skip) : "";
    literal_ = true;
    return ends_at(at + end + closing.size(), Token::Text);
  };

  if (at[0] != '<') {
    const std::size_t end = rest.find('<');
    if (end == std::string_view::npos) return std::nullopt;
    text_ = rest.substr(0, end);
    literal_ = false;
    return ends_at(at + end, Token::Text);
  }
  if (at[1] == '/') {
    at += 2;
    name_ = take_local_name(at);
    while (is_space(*at)) ++at;
    if (*at != '>') return std::nullopt;
    if (--depth_ < 0) throw damaged("its XML is malformed");
    return ends_at(at + 1, Token::Close);
  }
  if (at[1] == '?') return text_until(2, "?>", false);
  if (at[1] == '!') {
    if (rest.starts_with("<!--")) return text_until(4, "-->", false);
    if (rest.starts_with("<![CDATA[")) return text_until(9, "]]>", true);
    if (rest.starts_with("<!D")) throw damaged("it declares a document type, which no spreadsheet program writes");
    return std::nullopt;
  }
  const char* end = scan_open_tag(at + 1);
  if (end == nullptr) return std::nullopt;
  ++depth_;
  return ends_at(end, Token::Open);
}

const char* XmlScanner::scan_open_tag(const char* at) {
  name_ = take_local_name(at);
  attributes_.clear();
  while (true) {
    while (is_space(*at)) ++at;
    if (at[0] == '>') return at + 1;
    if (at[0] == '/' && at[1] == '>') {
      closes_itself_ = true;
      return at + 2;
    }
    const std::string_view name = take_local_name(at);
    while (*at == '=' || is_space(*at)) ++at;
    const char quote = *at;
    if (quote != '"' && quote != '\'') return nullptr;
    const char* value = ++at;
    while (*at != quote && *at != '\0') ++at;
    if (*at != quote) return nullptr;
    attributes_.push_back({.name = name, .raw_value = {value, at++}});
  }
}

bool XmlScanner::refill() {
  buffer_.erase(0, start_);
  start_ = end_ = 0;
  const std::size_t kept = buffer_.size();
  if (kept > kMaxTokenBytes) throw damaged("its XML is malformed, or has a text of over 64 MiB");
  // Doubling keeps the rescans of a long token linear.
  buffer_.resize(kept + std::max(kept, kScanBytes));
  buffer_.resize(kept + read_(std::span(buffer_).subspan(kept)));
  return buffer_.size() > kept;
}

bool XmlScanner::next_inside(int depth) {
  while (depth_ >= depth) {
    const Token token = next();
    if (token == Token::Open) return true;
    if (token == Token::End) break;
  }
  return false;
}

bool XmlScanner::next_child(int depth) {
  while (next_inside(depth)) {
    if (depth_ == depth + 1) return true;
  }
  return false;
}

std::string XmlScanner::attribute(std::string_view name) const {
  std::string value;
  const auto found = std::ranges::find(attributes_, name, &Attribute::name);
  if (found != attributes_.end()) resolve(found->raw_value, value);
  return value;
}

void XmlScanner::append_text(std::string& out) const {
  if (literal_) {
    out += text_;
  } else {
    resolve(text_, out);
  }
}

void XmlScanner::read_text(std::string& out) {
  for (const int depth = depth_; depth_ >= depth;) {
    if (next() == Token::Text) append_text(out);
  }
}

void XmlScanner::resolve(std::string_view raw, std::string& out) const {
  while (true) {
    const auto special = std::ranges::find_if(raw, [](char c) { return c == '&' || c == '\r'; });
    const std::size_t plain = special - raw.begin();
    out += raw.substr(0, plain);
    if (special == raw.end()) return;
    raw.remove_prefix(plain + 1);
    if (*special == '\r') {
      if (!raw.starts_with('\n')) out += '\n';
      continue;
    }
    const std::size_t end = raw.find(';');
    const auto code = end != std::string_view::npos ? referenced_character(raw.substr(0, end)) : std::nullopt;
    if (!code) throw damaged("its XML has an unknown entity");
    append_code_point(*code, out);
    raw.remove_prefix(end + 1);
  }
}

Error XmlScanner::damaged(std::string_view how) const { return {"the workbook's {} is damaged: {}", part_, how}; }

}  // namespace samovar::excel
