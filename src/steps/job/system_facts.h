#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "value/value.h"

namespace samovar {

class StepContext;

/// Something that Get system info can tell.
struct SystemFact {
  std::string code;  ///< As Kettle's files name it.
  Type type;
  std::function<Value(StepContext& step)> find;
};

const std::vector<SystemFact>& system_facts();

}  // namespace samovar
