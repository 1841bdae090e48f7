#pragma once

#include <functional>
#include <string>

#include "expr/conversion.h"
#include "expr/projection.h"

namespace samovar::expr {

/// What an expression gives for a row of sample fields: its Java text, "NULL", or "error: " and the message.
inline std::string on_sample_row(const std::function<Expr(const Projection&)>& bind) {
  BatchBuilder row(Schema({{"s", Type::String},
                           {"none", Type::String},
                           {"i", Type::Integer},
                           {"missing", Type::Integer},
                           {"n", Type::Number},
                           {"b", Type::BigNumber}}));
  row.add_row(std::array{Value::text(" Renée Lee"), Value(), Value::integer(7), Value(), Value::number(2.5),
                         Value::big_number(Decimal(110, 2))});
  const Batch batch = row.finish();
  try {
    Rejects rejects;
    const Column result = java_text(bind(Projection(batch.schema()))).evaluate(Frame(batch, rejects));
    rejects.raise();
    return result.is_null(0) ? "NULL" : std::string(result.text(0));
  } catch (const Error& error) {
    return "error: " + error.message();
  }
}

}  // namespace samovar::expr
