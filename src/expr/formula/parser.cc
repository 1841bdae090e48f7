#include "expr/formula/parser.h"

#include "base/ascii.h"

namespace samovar::expr::formula {
namespace {

using Kind = Syntax::Kind;

class Parser : Scanner {
 public:
  explicit Parser(std::string_view source) : Scanner(source, "--", false) {}

  Syntax formula() {
    Syntax tree = expression();
    expect_end();
    return tree;
  }

 private:
  static constexpr int kLevels = 5;

  std::optional<std::string_view> take_operator(int level) {
    switch (level) {
      case 0: return take_any({"<>", "<=", ">=", "<", ">", "="});
      case 1: return take_any({"&"});
      case 2: return take_any({"+", "-"});
      case 3: return take_any({"*", "/"});
      default: return take_any({"^"});
    }
  }

  Syntax expression(int level = 0) {
    if (level == kLevels) return signed_value();
    Syntax left = expression(level + 1);
    while (const auto symbol = take_operator(level))
      left = Syntax(Kind::Operator, *symbol, std::move(left), expression(level + 1));
    return left;
  }

  /// A sign binds more tightly than ^.
  Syntax signed_value() {
    const Nesting nesting(*this);
    if (take("+")) return signed_value();
    if (take("-")) return {Kind::Operator, "-", signed_value()};
    Syntax plain = value();
    if (take("%")) return {Kind::Operator, "%", std::move(plain)};
    return plain;
  }

  Syntax value() {
    if (at_number()) return {Kind::Number, take_number()};
    if (take("\"")) return {Kind::String, quoted()};
    if (take("[")) {
      const std::string name =
          rest_.starts_with('"') && take("\"") ? quoted() : std::string(take_bytes(rest_.find(']')));
      expect("]");
      return {Kind::Name, name};
    }
    if (take("(")) {
      Syntax inner = expression();
      expect(")");
      return inner;
    }
    if (take("{")) return {Kind::Array, "", list("}")};
    const std::string name = ascii::upper(take_identifier());
    if (name.empty()) throw expected("a value");
    if (take("(")) return {Kind::Call, name, list(")")};
    if (name == "NULL") return {Kind::Call, name};
    throw expected("'(' (a field's name goes in square brackets)");
  }

  std::string quoted() {
    std::string text;
    while (true) {
      text += take_bytes(rest_.find('"'));
      expect("\"");
      if (!rest_.starts_with('"')) return text;
      text += take_bytes(1);
    }
  }

  std::vector<Syntax> list(std::string_view end) {
    std::vector<Syntax> items;
    if (take(end)) return items;
    do {
      items.push_back(peek() == ';' || peek() == ')' ? Syntax(Kind::Call, "NULL") : expression());
    } while (take_any({";", "|"}));
    if (!take(end)) throw expected(fmt::format("';' or '{}'", end));
    return items;
  }
};

}  // namespace

Syntax parse(std::string_view source) { return Parser(source).formula(); }

}  // namespace samovar::expr::formula
