#pragma once

#include <cstddef>

#include "engine/step.h"
#include "formats/text/text_parser.h"

// What CSV file input and Text file input share.
namespace samovar {

/// A line of the field list.
struct InputField : TextField {
  bool repeats = false;

  /// The options that both steps have.
  void declare(Declaration& o);
};

/// Leaves NULL the fields that no step uses and whose reading cannot fail. They start at `first` in `out`.
void skip_unused(TextFormat& format, const Schema& out, std::size_t first, const StepContext& context);

/// Adds to the lines read, and reports those that hold nothing but spaces and separators.
void count_rows(const ParsedText& parsed, StepContext& context);

/// A chunk of short lines may hold more rows than a batch should.
void put_in_batches(const Batch& rows, Hops& hops);

}  // namespace samovar
