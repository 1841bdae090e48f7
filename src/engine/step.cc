#include "engine/step.h"

#include <algorithm>

#include "base/ascii.h"

namespace samovar {
namespace {

std::vector<StepType>& registered() {
  static std::vector<StepType> types;
  return types;
}

}  // namespace

const std::vector<StepType>& step_types() { return registered(); }

void add_step_type(const StepType& type) { registered().push_back(type); }

const StepType* find_step_type(std::string_view id) {
  const auto found = std::ranges::find_if(registered(), [&](const StepType& type) {
    return ascii::equal_ignoring_case(type.id, id) || (!id.empty() && ascii::equal_ignoring_case(type.former_id, id));
  });
  return found == registered().end() ? nullptr : &*found;
}

}  // namespace samovar
