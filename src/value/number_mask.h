#pragma once

#include <string>
#include <string_view>

#include "value/locale.h"

namespace samovar {

/// What a pattern of Java's DecimalFormat says, with its symbols filled in.
struct NumberMask {
  /// A malformed pattern is an Error. An empty one is Java's default, #,##0.###.
  static NumberMask compile(std::string_view pattern, const NumberSymbols& symbols);

  struct Affixes {
    std::string prefix, suffix;
    bool operator==(const Affixes&) const = default;
  };
  Affixes positive, negative;
  std::string decimal, grouping;
  int group_size = 0;  ///< 0 for no grouping.
  int min_whole = 0, max_whole = 0, min_fraction = 0, max_fraction = 0;
  int exponent_digits = 0;  ///< 0 for plain notation. Only scientific notation heeds max_whole.
  int shift = 0;            ///< The power of ten that % or ‰ multiplies by.
  bool always_point = false;
};

}  // namespace samovar
