#include "value/rejects.h"

namespace samovar {

Rows Rejects::others(std::size_t rows) const {
  Rows kept;
  kept.reserve(rows);
  auto rejected = errors_.begin();
  for (Row row = 0; row < rows; ++row) {
    if (rejected != errors_.end() && rejected->first == row) {
      ++rejected;
    } else {
      kept.push_back(row);
    }
  }
  return kept;
}

void Rejects::raise() const {
  if (!empty()) throw Error(errors_.begin()->second);
}

void Rejects::raise(const Batch& batch) const {
  if (!empty()) throw Error(errors_.begin()->second).at_row(batch.position(errors_.begin()->first));
}

}  // namespace samovar
