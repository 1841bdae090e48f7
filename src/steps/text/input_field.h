#pragma once

#include <algorithm>

#include "engine/hops.h"
#include "formats/text/text_parser.h"
#include "model/option.h"

namespace samovar {

/// A line of the field list of CSV file input or Text file input.
struct InputField : TextField {
  bool repeats = false;

  /// The options that both steps have.
  void declare(Declaration& o) {
    o("name", field.name, "Name", "The new field.").names(Role::NewField).injected_as("FIELD_NAME");
    o("type", field.type, "Type", "What the text is read as.").injected_as("FIELD_TYPE");
    o("format", field.mask, "Format", "The mask of a number or date.").injected_as("FIELD_FORMAT");
    o("length", field.length, "Length", "Its length, or its width in a fixed-width file.").injected_as("FIELD_LENGTH");
    o("precision", field.precision, "Precision", "The decimals of a number.").injected_as("FIELD_PRECISION");
    o("currency", field.currency_symbol, "Currency", "The currency symbol.").injected_as("FIELD_CURRENCY");
    o("decimal", field.decimal_symbol, "Decimal", "The decimal symbol.").injected_as("FIELD_DECIMAL");
    o("group", field.grouping_symbol, "Group", "The grouping symbol.").injected_as("FIELD_GROUP");
    o("trim_type", field.trim, "Trim type", "The spaces to remove.").injected_as("FIELD_TRIM_TYPE");
  }
};

/// A chunk of short lines may hold more rows than a batch should.
inline void put_in_batches(const Batch& rows, Hops& hops) {
  const std::size_t most = batch_rows();
  for (std::size_t row = 0; row < rows.rows(); row += most) hops.put(rows.slice(row, std::min(most, rows.rows() - row)));
}

}  // namespace samovar
