#pragma once

#include <array>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "expr/projection.h"
#include "model/variables.h"

namespace samovar::expr {

/// One line of a Calculator step, and what it may draw on.
struct Calculation {
  const Projection& fields;
  /// The names of A, B and C. For a constant, A is its text.
  std::array<std::string, 3> operands;
  /// The result, whose mask and symbols convert it.
  Field result;
  const Variables& variables;
  /// Gives nothing for a file that is missing and may be.
  std::function<std::optional<std::string>(std::string_view name)> read_file;
};

struct CalculatorFunction {
  std::string_view code;
  Type default_type;
  /// It gives any type; calculate() converts.
  Expr (*build)(const Calculation&);
};

std::span<const CalculatorFunction> calculator_functions();
/// An expression of the result's type. A missing or unsuitable operand is an Error.
Expr calculate(const CalculatorFunction& function, const Calculation& calculation);

}  // namespace samovar::expr
