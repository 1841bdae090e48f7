#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace samovar {

/// A step that can do better for knowing that it reads straight from a Sort rows step, which tells it before any row
/// moves.
class SortReader {
 public:
  /// Rows from `step` are sorted by `fields`, which compare as their Fields say. The reader may answer true to take
  /// the sort over: the rows then come in their original order, and it must give what it would for sorted ones.
  virtual bool follows_sort(std::string_view step, const std::vector<std::string>& fields, bool may_take_over) = 0;

 protected:
  ~SortReader() = default;
};

}  // namespace samovar
