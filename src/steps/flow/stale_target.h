#pragma once

#include <string>

#include "engine/step_context.h"

namespace samovar {

/// Empties an optional target that names no step of the transformation, and says so in the log. Spoon keeps such a
/// name when a step is pasted from another file, and Kettle takes it for none.
void forget_if_stale(std::string& target, StepContext& context);

}  // namespace samovar
