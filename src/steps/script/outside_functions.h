#pragma once

#include "engine/step.h"
#include "expr/javascript/interpreter.h"

// The built-in functions by which a step's script reaches variables, the log, files, databases and programs.

namespace samovar {

void offer_outside_functions(js::Interpreter& js, StepContext& context);
/// The step as a holder of variables, with its transformation and jobs above it.
js::Handle make_step_space(js::Interpreter& js, StepContext& context);

/// Refuses a script that calls one that Samovar lacks.
void check_outside_functions(const js::Script& script);
Effect effect_of(const js::Script& script);

}  // namespace samovar
