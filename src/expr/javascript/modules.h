#pragma once

#include <string_view>

#include "expr/javascript/interpreter.h"

// Each file in library/ is the body of a function (native, require), which returns what the module offers.

namespace samovar::js {

/// That function. It is compiled once for the process.
Handle load_module(Interpreter& js, std::string_view name);

/// The object `native`: Samovar's own calendar, masks, decimals and regular expressions.
Handle make_module_natives(Interpreter& js);

}  // namespace samovar::js
