#pragma once

#include "expr/javascript/interpreter.h"

// Kettle's built-in functions, but for those that reach outside the script.

namespace samovar::js {

void offer_text_functions(Interpreter& js);
void offer_number_functions(Interpreter& js);
/// With `wall_clock`, dateDiff ignores changes of daylight saving time.
void offer_date_functions(Interpreter& js, bool wall_clock);

}  // namespace samovar::js
