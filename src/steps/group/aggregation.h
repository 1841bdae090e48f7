#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/variables.h"
#include "steps/group/accumulator.h"
#include "value/batch.h"
#include "value/convert.h"

namespace samovar {

/// An aggregate as a step's options have it.
struct AggregateField {
  std::string name, subject;
  Aggregate function = Aggregate::None;
  std::string value;  ///< The separator or the percentile.
};

/// Whose results are wanted. Kettle's steps differ in the masks and lengths that they give, and in small rules.
enum class Grouping : std::uint8_t { Sorted, AllRows, InMemory };

/// A step's aggregates, bound to its input. It is immutable and safe to use from several threads.
class Aggregation {
 public:
  Aggregation() = default;
  Aggregation(std::span<const AggregateField> aggregates, const Schema& in, Grouping grouping,
              const Variables& variables);

  const std::vector<Field>& fields() const { return fields_; }
  const std::vector<AggregateRule>& rules() const { return rules_; }
  /// What each aggregate takes of these rows.
  std::vector<Column> subjects(const Batch& batch) const;
  Column subject(std::size_t index, const Batch& batch) const;
  bool null_is_zero() const { return null_is_zero_; }

 private:
  struct Source {
    std::optional<std::size_t> column;
    std::optional<Converter> converter;
    std::optional<Printer> printer;
  };

  std::vector<Field> fields_;
  std::vector<AggregateRule> rules_;
  std::vector<Source> sources_;
  bool null_is_zero_ = false;
};

/// The state of several aggregates over the same groups.
class Accumulators {
 public:
  Accumulators() = default;
  Accumulators(std::span<const AggregateRule> rules, bool null_is_zero);

  Accumulator& operator[](std::size_t index) { return *each_[index]; }
  void add(std::span<const Column> subjects, std::span<const Row> groups, std::size_t group_count);
  std::vector<Column> results(std::size_t first, std::size_t count);
  std::size_t memory_bytes() const;

 private:
  std::vector<std::unique_ptr<Accumulator>> each_;
  bool null_is_zero_ = false;
};

}  // namespace samovar
