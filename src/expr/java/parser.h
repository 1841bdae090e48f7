#pragma once

#include <string_view>

#include "expr/syntax.h"

namespace samovar::expr::java {

/// Classes of the standard packages lose their package, so java.util.Date is Date. A malformed expression is an Error.
Syntax parse(std::string_view source);

}  // namespace samovar::expr::java
