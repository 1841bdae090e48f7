#include "expr/syntax.h"

#include <algorithm>

#include "base/ascii.h"

namespace samovar::expr {
namespace {

constexpr int kMaxSyntaxDepth = 500;

bool is_in_identifier(char c) {
  return (ascii::lower(c) >= 'a' && ascii::lower(c) <= 'z') || ascii::is_digit(c) || c == '_' || c == '$' ||
         (c & 0x80) != 0;
}

Error too_deep() {
  return Error("the expression nests more than {} deep; split it over several fields", kMaxSyntaxDepth);
}

}  // namespace

Syntax::Syntax(Kind kind, std::string_view text, std::vector<Syntax> children)
    : kind(kind), text(text), children(std::move(children)) {
  for (const Syntax& child : this->children) depth = std::max(depth, child.depth + 1);
  if (depth > kMaxSyntaxDepth) throw too_deep();
}

std::optional<Syntax> if_well_formed(Syntax (*parse)(std::string_view), std::string_view source) {
  try {
    return parse(source);
  } catch (const Error&) {
    return std::nullopt;
  }
}

Scanner::Nesting::Nesting(Scanner& scanner) : depth_(scanner.depth_) {
  if (++depth_ > kMaxSyntaxDepth) throw too_deep();
}

std::string_view Scanner::take_bytes(std::size_t count) {
  const std::string_view taken = rest_.substr(0, count);
  rest_.remove_prefix(taken.size());
  return taken;
}

char Scanner::peek() {
  while (!rest_.empty()) {
    if (static_cast<unsigned char>(rest_.front()) <= ' ') {
      take_bytes(1);
    } else if (rest_.starts_with(line_comment_) && (block_comments_ || rest_.contains('\n'))) {
      take_bytes(rest_.find('\n'));
    } else if (block_comments_ && rest_.starts_with("/*") && rest_.substr(2).contains("*/")) {
      take_bytes(rest_.find("*/", 2) + 2);
    } else {
      return rest_.front();
    }
  }
  return '\0';
}

bool Scanner::take(std::string_view symbol) {
  peek();
  return rest_.starts_with(symbol) && !take_bytes(symbol.size()).empty();
}

std::optional<std::string_view> Scanner::take_any(std::initializer_list<std::string_view> symbols) {
  for (const std::string_view symbol : symbols) {
    if (take(symbol)) return symbol;
  }
  return std::nullopt;
}

void Scanner::expect(std::string_view symbol) {
  if (!take(symbol)) throw expected(shown(symbol));
}

void Scanner::expect_end() {
  if (peek() != '\0') throw expected("an operator");
}

std::string_view Scanner::take_identifier() {
  if (ascii::is_digit(peek())) return {};
  return take_bytes(std::ranges::find_if_not(rest_, is_in_identifier) - rest_.begin());
}

bool Scanner::at_number() {
  return ascii::is_digit(peek()) || (peek() == '.' && rest_.size() > 1 && ascii::is_digit(rest_[1]));
}

std::string_view Scanner::take_number() {
  const bool is_hex = rest_.starts_with("0x") || rest_.starts_with("0X");
  std::size_t size = 1;
  for (; size < rest_.size(); ++size) {
    const char c = rest_[size];
    const bool signs_exponent = (c == '+' || c == '-') && !is_hex && ascii::lower(rest_[size - 1]) == 'e';
    if (!is_in_identifier(c) && c != '.' && !signs_exponent) break;
  }
  return take_bytes(size);
}

Error Scanner::expected(std::string_view what) const {
  return Error("{} is malformed: {} must come {}", shown(source_), what,
               rest_.empty() ? "at its end" : "before " + shown(rest_));
}

}  // namespace samovar::expr
