#pragma once

#include <string_view>

#include "expr/syntax.h"

namespace samovar::expr::formula {

/// Function names come out in upper case. A malformed formula is an Error.
Syntax parse(std::string_view source);

}  // namespace samovar::expr::formula
