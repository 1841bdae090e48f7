#pragma once

#include <cstdint>

#include "expr/expression.h"

namespace samovar::expr {

/// The bits stand for less, equal and greater.
enum class Comparison : std::uint8_t {
  Less = 0b001,
  Equal = 0b010,
  LessOrEqual = 0b011,
  Greater = 0b100,
  NotEqual = 0b101,
  GreaterOrEqual = 0b110,
};

/// Compares two expressions of one type in Kettle's order, where NULL equals NULL and is less than any value.
Expr compared(Comparison comparison, const Expr& a, const Expr& b);
/// The same, but NULL if either is, and an empty text is a value.
Expr compared_or_null(Comparison comparison, const Expr& a, const Expr& b);
/// Converts both to type_to_compare(). Texts compare by the rules that a sort has left on `a`.
Expr compared(Comparison comparison, const Operand& a, const Operand& b);
/// The type of `a`, unless that is Integer and would cost `b` its decimals.
Type type_to_compare(Type a, Type b);

/// Whether it is NULL, or an empty text that Kettle takes for NULL.
Expr counts_as_null(const Expr& value);

}  // namespace samovar::expr
