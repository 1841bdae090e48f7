#pragma once

#include <memory>

#include "steps/keyed/row_rules.h"

namespace samovar::keyed {

/// Writes rows of the fields `in` to the table, by those rules.
std::unique_ptr<RoundWriter> make_row_writer(RowRules rules, Target target, StepContext& context, const Schema& in,
                                             bool handles_errors);

}  // namespace samovar::keyed
