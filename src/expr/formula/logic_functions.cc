#include <array>

#include "expr/formula/functions.h"
#include "expr/library/arithmetic.h"

namespace samovar::expr::formula {
namespace {

Term when(Arguments a) {
  const Term otherwise = a.size() > 2 ? a[2] : Term(boolean(false), Term::Origin::Field);
  return {{a[1], otherwise},
          [test = a[0].logical()](const std::vector<Expr>& sides) { return branch(test, sides[0], sides[1]); }};
}

Term choose(Arguments a) {
  const auto position = [count = std::ssize(a) - 1](std::int64_t index) {
    if (index < 1 || index > count) throw Error("CHOOSE has no value number {}", index);
    return index - 1;
  };
  return {{a.begin() + 1, a.end()}, [index = call(position, {a[0].integer()})](std::vector<Expr> values) {
            return choice(index, std::move(values));
          }};
}

Term if_missing(Arguments a) {
  return {{a[0], a[1]}, [](const std::vector<Expr>& sides) { return coalesce(sides[0], sides[1]); }};
}

/// The first test that gives `decisive` or NULL is the result, and the later ones are not evaluated.
Expr first_decisive(bool decisive, Arguments a, const Term::Use& test) {
  Expr result = test(a.front());
  for (const Term& term : a.subspan(1)) {
    result = decisive ? branch(result, boolean(true), test(term)) : branch(result, test(term), boolean(false));
  }
  return result;
}

Term odd_number_true(Arguments a) {
  Expr result = a.front().logical();
  for (const Term& term : a.subspan(1)) result = compared_or_null(Comparison::NotEqual, result, term.logical());
  return result;
}

Term is_one_of(Arguments a) {
  return first_decisive(true, a.subspan(1), [&](const Term& term) { return compare(Comparison::Equal, a[0], term); });
}

Expr is_missing(const Term& term) { return both(negation(fails(term.value())), is_null(term.value())); }
Expr is_error(const Term& term) { return is_null(tolerant(term.value())); }

/// Whether it is of such a type; NULL if it is NULL.
Expr is_of(const Term& term, bool (*fits)(Type)) {
  return term.through([fits](const Term& side) {
    return if_else(is_null(side.value()), null(Type::Boolean), boolean(fits(side.type())));
  });
}
Expr is_text(const Term& term) {
  return is_true(tolerant(is_of(term, [](Type type) { return type == Type::String; })));
}

Term count(Arguments a, Expr (*counts)(const Term&)) {
  Expr total = integer(0);
  for (const Term& term : a) total = add(total, if_else(counts(term), integer(1), integer(0)));
  return total;
}

constexpr auto kLogicFunctions = std::to_array<Definition>({
    {"IF", 2, 3, when},
    {"IFNA", 2, 2, if_missing},
    {"CHOOSE", 3, kAny, choose},
    {"AND", 1, kAny, [](Arguments a) -> Term { return first_decisive(false, a, &Term::logical); }},
    {"OR", 1, kAny, [](Arguments a) -> Term { return first_decisive(true, a, &Term::logical); }},
    {"XOR", 1, kAny, odd_number_true},
    {"NOT", 1, 1, lifted<[](bool truth) noexcept { return !truth; }>},
    {"TRUE", 0, 0, [](Arguments) -> Term { return boolean(true); }},
    {"FALSE", 0, 0, [](Arguments) -> Term { return boolean(false); }},
    {"NA", 0, 0, [](Arguments) -> Term { return null(Type::None); }},
    {"NULL", 0, 0, [](Arguments) -> Term { return null(Type::None); }},
    {"EQUALS", 2, 2, is_one_of},
    {"IN", 2, kAny, is_one_of},
    {"ISBLANK", 1, 1, [](Arguments a) -> Term { return is_missing(a[0]); }},
    {"ISNA", 1, 1, [](Arguments a) -> Term { return is_missing(a[0]); }},
    {"ISERR", 1, 1, [](Arguments a) -> Term { return fails(a[0].value()); }},
    {"ISERROR", 1, 1, [](Arguments a) -> Term { return is_error(a[0]); }},
    {"ISNUMBER", 1, 1, [](Arguments a) -> Term { return is_of(a[0], is_numeric); }},
    {"ISLOGICAL", 1, 1,
     [](Arguments a) -> Term { return is_true(is_of(a[0], [](Type type) { return type == Type::Boolean; })); }},
    {"ISTEXT", 1, 1, [](Arguments a) -> Term { return is_text(a[0]); }},
    {"ISNONTEXT", 1, 1, [](Arguments a) -> Term { return negation(is_text(a[0])); }},
    {"ISREF", 1, 1, [](Arguments a) -> Term { return boolean(a[0].origin() == Term::Origin::Field); }},
    {"COUNT", 1, kAny,
     [](Arguments a) { return count(a, [](const Term& term) { return negation(is_error(term.number())); }); }},
    // An error counts as a value, and NULL is one.
    {"COUNTA", 1, kAny, [](Arguments a) -> Term { return integer(std::ssize(a)); }},
});

}  // namespace

std::span<const Definition> logic_functions() { return kLogicFunctions; }

}  // namespace samovar::expr::formula
