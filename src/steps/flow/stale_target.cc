#include "steps/flow/stale_target.h"

#include "base/error.h"
#include "engine/transformation_run.h"
#include "model/transformation.h"

namespace samovar {

void forget_if_stale(std::string& target, StepContext& context) {
  if (target.empty() || context.run().transformation().find_step(target)) return;
  context.log()(LogLevel::Minimal, "There is no step {}, so that target counts as not set", shown(target));
  target.clear();
}

}  // namespace samovar
