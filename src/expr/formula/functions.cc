#include "expr/formula/functions.h"

namespace samovar::expr::formula {
namespace {

Expr as(Type type, const Term& term) {
  switch (type) {
    case Type::Boolean: return term.logical();
    case Type::Integer: return term.integer();
    case Type::Number: return term.real();
    case Type::BigNumber: return term.number();
    case Type::Date: return term.date();
    default: return term.text();
  }
}

}  // namespace

Expr call_with(const Function& function, Arguments arguments, std::vector<Expr> defaults) {
  const std::vector<Type>& types = function.parameters();
  std::vector<Expr> values;
  for (std::size_t i = 0; i < types.size(); ++i) {
    values.push_back(i < arguments.size() ? as(types[i], arguments[i]) : defaults[defaults.size() + i - types.size()]);
  }
  return function(std::move(values));
}

}  // namespace samovar::expr::formula
