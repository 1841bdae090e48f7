#pragma once

#include <string_view>

#include "expr/projection.h"
#include "expr/syntax.h"

namespace samovar::expr {

/// A formula of the Formula step, in the OpenFormula dialect of Pentaho's libformula.
class Formula {
 public:
  /// A malformed formula, an unknown function or a wrong number of arguments is an Error.
  explicit Formula(std::string_view source);

  /// An Error if it uses a function that Kettle has and Samovar lacks. Other mistakes wait for a row, as in Kettle.
  static void check_support(std::string_view source);

  /// An expression of that type. A missing field is an Error.
  Expr bind(const Projection& fields, Type type) const;

 private:
  Syntax syntax_;
};

}  // namespace samovar::expr
