#pragma once

#include "expr/javascript/interpreter.h"
#include "value/field.h"

namespace samovar::js {

/// What scripts know as a RowMetaInterface.
Handle make_row_meta(Interpreter& js, const Schema& schema);

}  // namespace samovar::js
