#pragma once

#include <span>
#include <string_view>

#include "expr/java/term.h"

namespace samovar::expr::java {

/// An operator with one, two or three operands. Operands that it does not take are an Error.
Term operation(std::string_view symbol, std::span<const Term> operands);

/// Object.equals: false for values of different classes, and for a null `b`.
Expr equals(const Term& a, const Term& b);
/// Fails on a result that Java would wrap around, since it does not fit `type`.
Term fitted(std::string_view type, const Expr& value);

}  // namespace samovar::expr::java
