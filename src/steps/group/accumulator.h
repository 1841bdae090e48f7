#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "value/column.h"
#include "value/field.h"

namespace samovar {

enum class Aggregate : std::uint8_t {
  None,
  CountRows,
  CountValues,
  CountDistinct,
  Sum,
  Average,
  RunningSum,
  RunningAverage,
  Deviation,
  SampleDeviation,
  Median,
  Percentile,
  NearestRank,
  MiddleRank,  ///< The nearest rank, or half way to the next where the percentile falls between them.
  Min,
  Max,
  FirstValue,
  LastValue,
  FirstRow,
  LastRow,
  Concatenate,
  CommaList,
};

constexpr bool counts(Aggregate function) {
  return function >= Aggregate::CountRows && function <= Aggregate::CountDistinct;
}
constexpr bool sums(Aggregate function) { return function >= Aggregate::Sum && function <= Aggregate::RunningAverage; }
constexpr bool picks(Aggregate function) { return function >= Aggregate::Min && function <= Aggregate::LastRow; }
constexpr bool concatenates(Aggregate function) { return function >= Aggregate::Concatenate; }

/// An aggregate, and the details in which Kettle's steps differ.
struct AggregateRule {
  Aggregate function = Aggregate::None;
  /// What is aggregated. Sums take a numeric type, statistics a Number, and Concatenate a String.
  Field subject;
  double percentile = 50;
  std::string separator;
  bool null_is_minimum = false;
  bool skips_empty_text = false;      ///< Min, FirstValue and LastValue pass over what counts as NULL.
  bool no_distinct_is_null = false;   ///< Otherwise it is 0.
  bool separates_empty_text = false;  ///< Otherwise no separator comes first, and no values give an empty text.
};

/// One aggregate of many groups, which are numbered from 0. It sees each group's values in their order.
class Accumulator {
 public:
  virtual ~Accumulator() = default;

  /// `groups` has each value's group. There are `group_count` so far, of which some may have no values.
  virtual void add(const Column& values, std::span<const Row> groups, std::size_t group_count) = 0;
  /// The results of `count` groups. Calls go through the groups in order, after the last add().
  virtual Column results(std::size_t first, std::size_t count) = 0;
  /// What it holds for each group. Values that it keeps until the end stay within the memory limit by themselves.
  virtual std::size_t memory_bytes() const = 0;
};

/// A sum or average.
class Total : public Accumulator {
 public:
  /// Like add(), and gives the result as it stands after each value.
  virtual Column add_running(const Column& values, std::span<const Row> groups, std::size_t group_count) = 0;
};

std::unique_ptr<Accumulator> make_accumulator(const AggregateRule& rule);
std::unique_ptr<Total> make_total(const AggregateRule& rule);
/// Min, Max and the firsts and lasts.
std::unique_ptr<Accumulator> make_picker(const AggregateRule& rule);
/// Those that need all of a group's values: CountDistinct, the percentiles and Concatenate.
std::unique_ptr<Accumulator> make_collector(const AggregateRule& rule);

/// The column with zero or an empty text for each NULL, as KETTLE_AGGREGATION_ALL_NULLS_ARE_ZERO asks. Types that
/// have no zero keep their NULLs.
Column with_zero_for_null(const Column& column);

}  // namespace samovar
