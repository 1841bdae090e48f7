#pragma once

#include "expr/javascript/interpreter.h"

// Quicker ways for what scripts do most. Each leaves all but plain cases to QuickJS, and gives the same results.

namespace samovar::js {

/// Replaces parseInt and parseFloat.
void offer_number_shortcuts(Interpreter& js);

/// The RegExp of that literal, with the method for its one use run by PCRE2's compiled code where the two agree.
Handle make_pattern(Interpreter& js, const PatternUse& use);

}  // namespace samovar::js
