#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "expr/javascript/java_values.h"
#include "value/field.h"

namespace samovar {

/// One of a JavaScript step's scripts.
struct ScriptTab {
  std::string name;
  js::Script script;
};

/// What a JavaScript step runs.
struct RowProgram {
  std::vector<ScriptTab> tabs;
  const ScriptTab *start = nullptr, *transform = nullptr, *end = nullptr;  ///< In `tabs`; only `transform` is certain.
  bool compatible = false;
  std::vector<std::string> results;  ///< The variables that fields are taken from.

  /// Each asks all the tabs.
  bool names(std::string_view variable) const;
  bool is_dynamic() const;
  /// Whether it sets a variable for that incoming field.
  bool uses(const Field& field) const;
  /// Whether the transform script is all the code that there is, so that its variables need not be global.
  bool is_closed() const;
};

/// An incoming field for which a variable is set.
struct FieldVariable {
  std::size_t field;
  js::JavaValues::Form form;
};
std::vector<FieldVariable> field_variables(const RowProgram& program, const Schema& in);

/// The source of a generator function that runs the transform script for row after row, and yields when none is left.
/// Its parameters, which ScriptRun supplies, are:
///
///   $next()             goes to the next row, if there is one
///   $in                 an array in which $next() leaves the values of field_variables(), but in compatibility mode
///   $row()              the variable `row`
///   $run(first)         runs the transform script as global code, or with `first` the start script
///   $put(results...)    ends the row, as do these two:
///   $leave(status)      for a trans_Status other than CONTINUE_TRANSFORMATION
///   $fail(thrown)
///
/// With `inlined`, the script is the loop's body and its variables are the function's, which is much quicker. Those
/// named in `inherited` start with the value of the like-named global.
std::string row_loop(const RowProgram& program, const Schema& in, bool inlined, std::span<const std::string> inherited);

}  // namespace samovar
