#include "steps/compose/ports.h"

namespace samovar {

Ports* Ports::of(StepContext& context) {
  Ports* const* ports = std::any_cast<Ports*>(&context.run().from_parent);
  return ports != nullptr && (*ports)->ports_.contains(context.name()) ? *ports : nullptr;
}

Schema Ports::fields(StepContext& context) {
  Ports* ports = of(context);
  return ports == nullptr ? Schema() : ports->ports_.at(context.name()).fields();
}

std::optional<Batch> Ports::next(StepContext& context) {
  Ports* ports = of(context);
  if (ports == nullptr) return std::nullopt;
  const std::scoped_lock lock(ports->mutex_);
  return ports->ports_.at(context.name()).rows.pop();
}

}  // namespace samovar
