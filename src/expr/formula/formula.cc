#include "expr/formula/formula.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "expr/conversion.h"
#include "expr/formula/functions.h"
#include "expr/formula/parser.h"
#include "expr/library/arithmetic.h"
#include "expr/library/rounding.h"
#include "expr/library/strings.h"

namespace samovar::expr {
namespace formula {
namespace {

using Kind = Syntax::Kind;
using Origin = Term::Origin;

const Definition& definition_of(const Syntax& call) {
  for (const auto family : {logic_functions(), number_functions(), text_functions(), date_functions()}) {
    const auto found = std::ranges::find(family, call.text, &Definition::name);
    if (found == family.end()) continue;
    if (const std::size_t count = call.children.size(); count < found->least || count > found->most) {
      throw Error("the function {} does not take {} argument{}", call.text, count, count == 1 ? "" : "s");
    }
    return *found;
  }
  throw Error("there is no function {}", call.text);
}

/// Puts the items of arrays among the arguments of functions that take any number, and checks the calls.
void prepare(Syntax& syntax) {
  if (syntax.kind == Kind::Array)
    throw Error("an array is supported only as the values of a function such as SUM or IN");
  if (syntax.kind == Kind::Call && definition_of(syntax).most == kAny) {
    for (Syntax& child : std::exchange(syntax.children, {})) {
      const std::span items = child.kind == Kind::Array ? std::span(child.children) : std::span(&child, 1);
      std::ranges::move(items, std::back_inserter(syntax.children));
    }
    definition_of(syntax);
  }
  std::ranges::for_each(syntax.children, prepare);
}

void refuse_lacking(const Syntax& syntax) {
  constexpr std::array kLacking = {
      "ARRAYCONCATENATE", "ARRAYCONTAINS", "ARRAYLEFT",      "ARRAYMID",       "ARRAYRIGHT", "ASC",
      "COUNTBLANK",       "CSVARRAY",      "CSVTEXT",        "ERROR",          "HASCHANGED", "INDEX",
      "LOOKUP",           "MESSAGE",       "NORMALIZEARRAY", "SEQUENCEQUOTER", "URLBUILDER"};
  if (syntax.kind == Kind::Call && std::ranges::contains(kLacking, syntax.text)) {
    throw Error("the function {} is not supported; use a JavaScript step", syntax.text);
  }
  std::ranges::for_each(syntax.children, refuse_lacking);
}

Expr literal(Text digits) {
  const auto value = Decimal::parse(digits);
  if (!value) throw Error("{} is not a number", shown(digits));
  return value->scale() == 0 && value->small_coefficient() ? integer(*value->small_coefficient())
                                                           : constant(Value::big_number(*value));
}

/// In arithmetic an empty text is 0.
Term operand(const Term& term) {
  if (term.type() != Type::String) return term;
  return call([](Text text) noexcept { return text.empty() ? "0" : text; }, {term.value()});
}

bool is_date(const Term& term) { return is_temporal(term.type()) || term.origin() == Origin::DateArithmetic; }

Term operation(Text symbol, const Term& a, const Term& b) {
  static const std::map<Text, Comparison> kComparisons = {
      {"=", Comparison::Equal},        {"<>", Comparison::NotEqual}, {"<", Comparison::Less},
      {"<=", Comparison::LessOrEqual}, {">", Comparison::Greater},   {">=", Comparison::GreaterOrEqual}};
  if (const auto comparison = kComparisons.find(symbol); comparison != kComparisons.end())
    return compare(comparison->second, a, b);
  if (symbol == "&") return joined({a.text(), b.text()});
  if (symbol == "^")
    return finite(call([](double x, double y) { return std::pow(x, y); }, {operand(a).real(), operand(b).real()}));
  const Expr x = operand(a).number(), y = operand(b).number();
  if (symbol == "*") return multiply(x, y);
  if (symbol == "/") return Term::ratio(x, y);
  return {symbol == "+" ? add(x, y) : subtract(x, y),
          is_date(a) != is_date(b) ? Origin::DateArithmetic : Origin::Computed};
}

Term compile(const Syntax& syntax, const Projection& fields) {
  if (syntax.kind == Kind::Number) return literal(syntax.text);
  if (syntax.kind == Kind::String) return string(syntax.text);
  if (syntax.kind == Kind::Name) {
    const Operand field = fields[syntax.text];
    return {converted(field, field.field.type), Origin::Field};
  }
  std::vector<Term> terms;
  for (const Syntax& child : syntax.children) terms.push_back(compile(child, fields));
  if (syntax.kind == Kind::Call) return definition_of(syntax).build(terms);
  if (terms.size() == 2) return operation(syntax.text, terms[0], terms[1]);
  if (syntax.text == "-") return negate(terms[0].number());
  return Term::ratio(terms[0].number(), Term(integer(100)).number());
}

/// Drops the last digits of a quotient, so that 1 / 3 * 3 is 1.
Decimal settled(const Decimal& value) {
  constexpr int kPlaces = 34;
  return value.scale() <= kPlaces ? value : whole_if_possible(rounded(value, kPlaces, kHalfUp).normalised());
}

Expr result(const Term& term, Type type) {
  if (is_temporal(type) && term.origin() == Origin::DateArithmetic) return converted(term.date(), type);
  if (term.is_ratio() && type == Type::Number) return term.real();
  if (term.type() == Type::Boolean && type == Type::String) return java_text(term.value());
  const bool stays_as_it_is = !is_numeric(term.type()) || (term.type() == Type::Integer && is_numeric(type));
  return converted(stays_as_it_is ? term.value() : call(settled, {term.number()}), type);
}

}  // namespace
}  // namespace formula

Formula::Formula(std::string_view source) : syntax_(formula::parse(source)) { formula::prepare(syntax_); }

void Formula::check_support(std::string_view source) {
  if (const auto syntax = if_well_formed(formula::parse, source)) formula::refuse_lacking(*syntax);
}

Expr Formula::bind(const Projection& fields, Type type) const {
  const formula::Term term = formula::compile(syntax_, fields);
  if (term.type() == Type::Boolean && type != Type::Boolean)
    throw Error("the formula gives TRUE or FALSE, so its value type must be Boolean");
  return term.through([type](const formula::Term& branch) { return formula::result(branch, type); });
}

}  // namespace samovar::expr
