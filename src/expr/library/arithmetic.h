#pragma once

#include <cstdint>

#include "expr/expression.h"

/// The operands of each are of one numeric type, which is the result's. An Integer that overflows is an Error, and
/// so is dividing anything but a Number by zero.
namespace samovar::expr {

Expr add(const Expr& a, const Expr& b);
Expr subtract(const Expr& a, const Expr& b);
Expr multiply(const Expr& a, const Expr& b);
/// Integers truncate.
Expr divide(const Expr& a, const Expr& b);
/// With the sign of `a`.
Expr remainder(const Expr& a, const Expr& b);
Expr negate(const Expr& a);
Expr absolute(const Expr& a);

/// The result, or an Error that shows the operation.
std::int64_t checked_add(std::int64_t a, std::int64_t b);
std::int64_t checked_multiply(std::int64_t a, std::int64_t b);

}  // namespace samovar::expr
