#include "expr/function.h"

#include <algorithm>

namespace samovar::expr {

Expr Function::operator()(std::vector<Expr> arguments) const {
  SAMOVAR_ASSERT(std::ranges::equal(arguments, parameters_, {}, &Expr::type));
  return apply(kernel_, result_, std::move(arguments), can_fail_);
}

}  // namespace samovar::expr
