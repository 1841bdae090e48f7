#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/result.h"

namespace samovar {

std::uint64_t count_rows(const Result& result);

/// Adds the counts, errors, rows and files of `part` to `sum`.
void add_to(Result& sum, const Result& part);

/// A result's rows, to be taken one at a time.
class ResultRows {
 public:
  explicit ResultRows(std::vector<Batch> batches);

  std::uint64_t size() const { return ends_.empty() ? 0 : ends_.back(); }
  /// A batch of that one row.
  Batch operator[](std::uint64_t row) const;

 private:
  std::vector<Batch> batches_;
  std::vector<std::uint64_t> ends_;
};

/// A field of the batch's first row as it prints. NULL is empty, and a missing field an Error.
std::string text_of(const Batch& row, std::string_view field);
/// All fields of the first row.
std::vector<std::string> texts_of(const Batch& row);

}  // namespace samovar
