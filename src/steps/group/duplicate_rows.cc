#include "steps/group/duplicate_rows.h"

#include <fmt/ranges.h>

namespace samovar {

void DuplicateRows::declare(Declaration& o) {
  o("reject_duplicate_row", rejects_, "Redirect duplicate rows", "Sends duplicates down the error hop.");
  o("error_description", description_, "Error description", "What the error hop says of them.").variables();
}

void DuplicateRows::reject(Hops& hops, const Batch& batch, std::span<const Row> kept,
                           std::span<const std::string> fields, std::string_view code) const {
  if (!are_wanted(hops)) return;
  const Error error = Error(description_).in_field(fmt::to_string(fmt::join(fields, ","))).with_code(code);
  Rejects rejects;
  for (Row row = 0; row < batch.rows(); ++row) {
    if (!kept.empty() && kept.front() == row) {
      kept = kept.subspan(1);
    } else {
      rejects.add(row, error);
    }
  }
  hops.reject(batch, rejects);
}

}  // namespace samovar
