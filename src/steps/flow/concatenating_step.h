#pragma once

#include <string>
#include <vector>

#include "engine/step.h"

namespace samovar {

/// A step that passes on all rows of some preceding steps, one step after another. They must have the same fields.
class ConcatenatingStep : public Step {
 protected:
  void check() override;
  Schema fields(const InputFields& in) override { return in.of(steps().front()); }
  Task<> run(Hops& hops) override;

  virtual std::vector<std::string> steps() const = 0;
};

}  // namespace samovar
