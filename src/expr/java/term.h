#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "expr/expression.h"

namespace samovar::expr::java {

using Parts = std::vector<Expr>;

/// An expression with its Java type, such as int, Long or SimpleDateFormat. Whole numbers and characters are held as
/// Integers. An object is held as what it was made from, which may be several expressions.
struct Term {
  Term(std::string_view type, Expr value) : type(type), parts{std::move(value)} {}
  Term(std::string_view type, Parts parts, std::vector<Term> items = {})
      : type(type), parts(std::move(parts)), items(std::move(items)) {}

  /// An Error for an object that has no single value.
  const Expr& value() const;

  std::string type;
  Parts parts;
  std::vector<Term> items;  ///< Of an array or list that is written out.
};

/// The class in which Kettle hands over a field of that type.
std::string_view class_of(Type type);
/// The column type that holds a Java type; None for other objects.
Type storage_of(std::string_view type);
bool is_primitive(std::string_view type);
/// int for Integer and so on; any other type as it is.
std::string_view unboxed(std::string_view type);
std::string_view boxed(std::string_view type);
/// Whether it is a number or a char, boxed or not.
bool is_arithmetic(std::string_view type);
bool is_integral(std::string_view type);
/// The type in which Java does arithmetic on these two.
std::string_view promoted(std::string_view a, std::string_view b = "int");

/// Its value, failing where Java would throw a NullPointerException.
Expr not_null(const Term& term);
/// Java's cast. An impossible one is an Error.
Term cast(const Term& term, std::string_view type);
/// The conversion of a method's argument, if Java allows it.
std::optional<Term> assigned(const Term& term, std::string_view type);
/// String.valueOf, which gives "null" for null.
Expr string_of(const Term& term);

}  // namespace samovar::expr::java
