#pragma once

#include <span>
#include <string>

#include "base/log.h"
#include "expr/javascript/interpreter.h"
#include "model/variables.h"

namespace samovar::js {

/// A step, entry, transformation or job, as far as scripts can see it.
struct VariableSpace {
  std::string name;
  Variables* variables;
  Log log;
  bool is_job = false;
};

/// An object with Kettle's methods for variables and logging, for the first of `chain`. The others are its parents,
/// which it reaches by getTrans(), getParentJob() and so on.
Handle make_variable_space(Interpreter& js, std::span<const VariableSpace> chain);

}  // namespace samovar::js
