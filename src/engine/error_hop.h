#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "model/transformation.h"
#include "value/rejects.h"

namespace samovar {

/// A step's error handling: the fields that rejected rows gain, and how many it tolerates.
class ErrorHop {
 public:
  ErrorHop(const ErrorHandling& settings, const Variables& variables);

  Schema fields(const Schema& rejected) const { return rejected.plus(added_); }

  struct Outcome {
    Batch rows;  ///< Up to the one that passed a limit.
    std::optional<Error> too_many;
  };
  /// `counts` is empty, or has the number of errors of each rejected row. `rows_seen` stands in for the rows'
  /// positions in a step that has no input.
  Outcome take(const Batch& batch, const Rejects& rejects, std::span<const std::int64_t> counts,
               std::uint64_t rows_seen);

 private:
  enum class Detail : std::uint8_t { Count, Description, Fields, Code };
  std::optional<Error> check_limits(std::uint64_t rows_read, const Error& last) const;

  std::vector<Field> added_;
  std::vector<Detail> details_;
  std::uint64_t max_errors_, max_percent_, min_rows_for_percent_, rejected_ = 0;
};

}  // namespace samovar
