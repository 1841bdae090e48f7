#pragma once

#include <string_view>

#include "expr/projection.h"
#include "expr/syntax.h"

namespace samovar::expr {

/// An expression in Java, in which the fields are variables. It needs no JVM: it compiles to column operations.
class JavaExpression {
 public:
  /// A malformed expression is an Error.
  explicit JavaExpression(std::string_view source);
  /// An Error if it names a class or method that Samovar lacks. Other mistakes wait for a row, as in Kettle.
  static void check_support(std::string_view source);

  /// An expression of that type; a value of another class fails its row. What Java would not compile is an Error.
  Expr bind(const Projection& fields, Type type) const;

 private:
  Syntax syntax_;
};

}  // namespace samovar::expr
