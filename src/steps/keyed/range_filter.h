#pragma once

#include <span>
#include <string>
#include <vector>

#include "steps/keyed/stored_rows.h"

namespace samovar::keyed {

/// The conditions of a lookup that are checked in memory on the rows that its other conditions find: comparisons of
/// numbers and dates, which no collation affects.
class RangeFilter {
 public:
  /// Takes all the ranges out of `conditions` if that is right and quick, and otherwise none.
  RangeFilter(const Target& target, const Schema& in, std::vector<KeyCondition>& conditions);

  bool empty() const { return bounds_.empty(); }
  /// The expressions whose results of_columns() takes.
  std::vector<std::string> sql() const;
  std::vector<Field> fields() const;
  std::vector<Column> of_columns(std::span<const Column> stored) const;

  /// Narrows each span to the first row that meets the conditions, or to nothing. `stored` has the results of
  /// of_columns(). With `several`, the rows that have more than one are added to it.
  void narrow(const Batch& in, std::span<const Column> stored, std::span<Span> spans, Rows* several) const;

 private:
  struct Bound {
    std::size_t field;
    Comparator comparator;
    StoredForm form;
  };
  std::vector<Bound> bounds_;
};

}  // namespace samovar::keyed
