#include "formats/excel/xls_formula.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "base/ascii.h"
#include "formats/excel/references.h"
#include "formats/excel/xls_functions.h"
#include "formats/excel/xls_tokens.h"

namespace samovar::excel::biff {
namespace {

struct Operator {
  std::string_view symbol;
  Token token;
  int precedence;
};

constexpr auto kOperators = std::to_array<Operator>({
    {"<=", Token::LessOrEqual, 1},
    {">=", Token::GreaterOrEqual, 1},
    {"<>", Token::NotEqual, 1},
    {"<", Token::Less, 1},
    {">", Token::Greater, 1},
    {"=", Token::Equal, 1},
    {"&", Token::Concat, 2},
    {"+", Token::Add, 3},
    {"-", Token::Subtract, 3},
    {"*", Token::Multiply, 4},
    {"/", Token::Divide, 4},
    {"^", Token::Power, 5},
});

constexpr int kMaxNesting = 200;
constexpr std::size_t kMaxLiteralText = 255;

class Compiler {
 public:
  Compiler(std::string_view formula, const std::function<U16(const std::string&)>& link_to)
      : formula_(formula), rest_(formula), link_to_(link_to) {}

  std::string compile() && {
    expression();
    if (!ascii::trimmed(rest_).empty()) throw unexpected();
    return std::move(tokens_);
  }

 private:
  /// The place of the token that gives an expression's result, if that may be a reference.
  using Result = std::optional<std::size_t>;

  Result expression(int least_precedence = 1) {
    Result result = signed_operand();
    while (take("%")) result = emit(Token::Percent);
    while (true) {
      rest_ = ascii::trimmed(rest_);
      const auto* found =
          std::ranges::find_if(kOperators, [&](const Operator& o) { return rest_.starts_with(o.symbol); });
      if (found == kOperators.end() || found->precedence < least_precedence) return result;
      take(found->symbol);
      expression(found->precedence + 1);
      result = emit(found->token);
    }
  }

  Result signed_operand() {
    if (++nesting_ > kMaxNesting) throw refusal("it nests too deeply");
    const bool is_negated = take("-"), is_signed = is_negated || take("+");
    const Result result = is_signed ? signed_operand() : operand();
    --nesting_;
    return is_signed ? emit(is_negated ? Token::Minus : Token::Plus) : result;
  }

  Result operand() {
    if (take("(")) {
      const Result result = expression();
      if (!take(")")) throw unexpected();
      emit(Token::Parentheses);
      return result;
    }
    if (rest_.starts_with('"')) {
      const Text text(take_quoted(rest_));
      if (text.length() > kMaxLiteralText) throw refusal("a text in it has over 255 characters");
      return emit(Token::Text, text.packed<U8>());
    }
    if (const auto found = take_reference(rest_)) return reference(*found);
    if (!rest_.empty() && (ascii::is_digit(rest_.front()) || rest_.front() == '.')) return number();

    const std::string word = ascii::upper(take_word(rest_));
    if (word.empty()) throw unexpected();
    if (take("(")) return call(word);
    if (word == "TRUE" || word == "FALSE") return emit(Token::Boolean, pack<U8>(word == "TRUE"));
    throw refusal(fmt::format("{} is not a cell, and names work only in .xlsx", word));
  }

  Result number() {
    double value = 0;
    const auto [end, failure] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (failure != std::errc()) throw unexpected();
    rest_.remove_prefix(end - rest_.data());
    return emit(Token::Number, pack<double>(value));
  }

  Result reference(const Reference& found) {
    const auto row = [&](const Corner& corner, U32 otherwise) {
      if (corner.row >= kRows) throw refusal("it refers to a row past the last of .xls");
      return pack<U16>(corner.row.value_or(otherwise));
    };
    const auto column = [&](const Corner& corner, U32 otherwise) {
      if (corner.column >= kColumns) throw refusal("it refers to a column past the last of .xls");
      return pack<U16>(corner.column.value_or(otherwise) | (corner.row && !corner.fixed_row ? kRelativeRow : 0) |
                       (corner.column && !corner.fixed_column ? kRelativeColumn : 0));
    };
    const bool is_linked = !found.sheet.empty();
    const std::string link = is_linked ? pack<U16>(link_to_(found.sheet)) : "";
    if (!found.last) {
      return emit_operand(is_linked ? Token::LinkedCell : Token::Cell,
                          link + row(found.first, 0) + column(found.first, 0));
    }
    return emit_operand(is_linked ? Token::LinkedArea : Token::Area,
                        link + row(found.first, 0) + row(*found.last, kRows - 1) + column(found.first, 0) +
                            column(*found.last, kColumns - 1));
  }

  Result call(const std::string& name) {
    const Function* function = find_function(name);
    if (function == nullptr) throw refusal(fmt::format("the function {} works only in .xlsx", name));
    std::size_t count = 0;
    if (!take(")")) {
      do {
        argument(function->parameters[std::min(count++, function->parameters.size() - 1)]);
      } while (take(","));
      if (!take(")")) throw unexpected();
    }
    if (count < function->least_arguments || count > function->most_arguments) {
      throw refusal(fmt::format("{} cannot take {} arguments", name, count));
    }
    const Result result = function->least_arguments == function->most_arguments
                              ? emit_operand(Token::Function, pack<U16>(function->id))
                              : emit_operand(Token::VariadicFunction, pack<U8, U16>(count, function->id));
    return function->gives_reference ? result : std::nullopt;
  }

  void argument(char taken_as) {
    rest_ = ascii::trimmed(rest_);
    const Operand outer = operands_;
    if (taken_as == 'A') operands_ = Operand::Array;
    const Result result =
        rest_.starts_with(',') || rest_.starts_with(')') ? emit(Token::MissingArgument) : expression();
    if (result && taken_as == 'R') take_as(*result, Operand::Reference);
    operands_ = outer;
  }

  Result emit(Token token, std::string_view operand = {}) {
    tokens_.append(pack<Token>(token)).append(operand);
    return std::nullopt;
  }

  Result emit_operand(Token token, std::string_view operand) {
    const std::size_t place = tokens_.size();
    emit(token, operand);
    take_as(place, operands_);
    return place;
  }

  void take_as(std::size_t place, Operand operand) {
    set<U8>(tokens_, place, (get<U8>(tokens_, place) & ~kOperandBits) | std::to_underlying(operand));
  }

  bool take(std::string_view symbol) {
    rest_ = ascii::trimmed(rest_);
    if (!rest_.starts_with(symbol)) return false;
    rest_.remove_prefix(symbol.size());
    return true;
  }

  Error refusal(std::string_view why) const { return {"cannot write the formula {}: {}", shown(formula_), why}; }
  Error unexpected() const {
    return refusal(rest_.empty() ? "it ends too soon" : "it is malformed at " + shown(rest_));
  }

  std::string_view formula_, rest_;
  const std::function<U16(const std::string&)>& link_to_;
  std::string tokens_;
  Operand operands_ = Operand::Value;
  int nesting_ = 0;
};

}  // namespace

std::string compile_formula(std::string_view formula, const std::function<U16(const std::string&)>& link_to) {
  return Compiler(formula, link_to).compile();
}

}  // namespace samovar::excel::biff
