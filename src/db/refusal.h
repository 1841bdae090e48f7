#pragma once

#include <cstddef>
#include <optional>
#include <utility>

#include "base/error.h"

namespace samovar::db {

/// The database refused a statement or a row, and the session can go on once that is undone. A lost connection,
/// a deadlock or a cancellation is a plain Error, and is never sent down an error hop.
class Refusal : public Error {
 public:
  explicit Refusal(Error error, std::optional<std::size_t> row = {}) : Error(std::move(error)), culprit(row) {}

  /// Which of the rows that were sent is to blame, from 0, if the database said.
  std::optional<std::size_t> culprit;
};

}  // namespace samovar::db
