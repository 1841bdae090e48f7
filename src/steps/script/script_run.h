#pragma once

#include <optional>
#include <vector>

#include "engine/step.h"
#include "expr/javascript/interpreter.h"
#include "steps/script/row_loop.h"
#include "steps/script/script_output.h"

namespace samovar {

/// One copy of a JavaScript step at work, from its first row on.
class ScriptRun {
 public:
  /// `targets` has the field of `out` for each of the program's results.
  ScriptRun(const RowProgram& program, Schema in, Schema out, std::vector<std::size_t> targets, StepContext& context,
            Hops& hops);

  /// Runs the script for each row, and puts the outcome. False once the script has aborted the transformation.
  bool process(const Batch& batch);
  /// Runs the end script.
  void finish();

 private:
  void offer_row_functions();
  js::Handle make_step();
  js::Handle start_loop();
  js::Handle compile_loop();

  bool next_row();
  js::Handle value_of(std::size_t field, js::JavaValues::Form form);
  /// The present row as an array, made when first asked for.
  const js::Handle& row_array();
  js::Handle row_variable();
  void put(const js::Call& results);
  void leave(int status);
  std::uint64_t count(char kind) const;
  js::Handle& meta(js::Handle& kept, const Schema& schema);

  const RowProgram& program_;
  Schema in_;
  StepContext& context_;
  Hops& hops_;
  js::Interpreter js_;  ///< It comes before the handles, so as to outlive them.
  ScriptOutput out_;
  js::Handle transform_, loop_, in_meta_, out_meta_;
  std::vector<FieldVariable> variables_;
  js::Handle values_of_variables_;
  js::Handle read_value_, change_value_;  ///< For compatibility mode's Row.

  Batch batch_;
  Row row_ = 0, next_ = 0;
  Rejects rejects_;
  js::Handle row_array_, compatible_row_;
  std::vector<js::Handle> row_as_read_;
  std::uint64_t rows_read_ = 0, rows_rejected_ = 0;
  bool aborted_ = false, handles_errors_;
};

}  // namespace samovar
