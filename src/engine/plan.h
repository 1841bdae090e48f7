#pragma once

#include <cstddef>
#include <vector>

#include "model/transformation.h"

namespace samovar {

/// The steps of a transformation that take part in a run, and the hops between them.
struct Plan {
  std::vector<std::size_t> steps;  ///< Each after those that feed it, and otherwise in file order.
  std::vector<HopDefinition> hops;

  /// The steps on enabled hops, and those drawn alone. A loop of hops is an Error.
  static Plan of(const Transformation& transformation);
  /// Only `ends` and the steps that feed them.
  Plan leading_to(const std::vector<std::size_t>& ends) const;
  /// Only the steps whose every row has come down an error hop. Hops from the other steps are kept.
  Plan behind_error_hops(const Transformation& transformation) const;

  bool has(std::size_t step) const;
};

bool is_error_hop(const Transformation& transformation, HopDefinition hop);

}  // namespace samovar
