#pragma once

#include <string>

#include "expr/expression.h"
#include "model/option.h"

namespace samovar {

/// A field whose value is read from a piece of a text.
struct ExtractedField {
  Field field;
  std::string null_if, if_null;

  void declare(Declaration& o);
  /// As a step adds it; with no type it is a String.
  Field made_by(const std::string& step) const;
  /// Its value, from a String.
  expr::Expr read(const expr::Expr& piece) const;
};

}  // namespace samovar
