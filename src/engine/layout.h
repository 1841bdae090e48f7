#pragma once

#include "value/batch.h"

namespace samovar {

/// The rows of `batch` under `schema`, for a step whose earlier rows had that layout. Fields are matched by name if
/// the names agree, and otherwise by position as in Kettle. Where that would change a value, it is an Error.
Batch conform(const Batch& batch, const Schema& schema);

/// What Kettle's safe mode demands: the same names and types in the same order.
void require_same_layout(const Schema& seen, const Schema& expected);

}  // namespace samovar
