#pragma once

#include "expr/calculator.h"

/// The Calculator's functions that work in the type of their operands.
namespace samovar::expr::calculator {

/// A, B or C.
Operand operand(const Calculation& calculation, std::size_t index);

Expr sum(const Calculation& calculation, std::size_t terms);
Expr difference(const Calculation& calculation);
Expr product(const Calculation& calculation);
Expr square(const Calculation& calculation);
/// `factor` * A / B.
Expr ratio(const Calculation& calculation, std::int64_t factor);
/// A with B percent of it added or subtracted.
Expr changed_by_percent(const Calculation& calculation, Expr (*change)(const Expr&, const Expr&));
Expr sum_with_product(const Calculation& calculation);
Expr square_root(const Calculation& calculation);
Expr hypotenuse(const Calculation& calculation);
Expr rest(const Calculation& calculation);
Expr magnitude(const Calculation& calculation);
Expr round(const Calculation& calculation, const Expr& places, const Expr& mode);
/// To a whole number, by `on_number` for a Number and otherwise by `mode`.
Expr whole(const Calculation& calculation, double (*on_number)(double), std::int64_t mode);

}  // namespace samovar::expr::calculator
