#include "steps/group/accumulator.h"

#include <cmath>
#include <utility>
#include <vector>

#include "value/compare.h"

namespace samovar {
namespace {

class Nothing final : public Accumulator {
 public:
  explicit Nothing(Type type) : type_(type) {}
  void add(const Column&, std::span<const Row>, std::size_t) override {}
  Column results(std::size_t, std::size_t count) override { return Column::nulls(type_, count); }
  std::size_t memory_bytes() const override { return 0; }

 private:
  Type type_;
};

class Counter final : public Accumulator {
 public:
  explicit Counter(bool counts_nulls) : counts_nulls_(counts_nulls) {}

  void add(const Column& values, std::span<const Row> groups, std::size_t group_count) override {
    counts_.resize(group_count);
    for (std::size_t row = 0; row < groups.size(); ++row) {
      if (counts_nulls_ || !counts_as_null(values, row)) ++counts_[groups[row]];
    }
  }

  Column results(std::size_t first, std::size_t count) override {
    ColumnBuilder out(Type::Integer, count);
    for (const std::int64_t value : std::span(counts_).subspan(first, count)) out.add_integer(value);
    return out.finish();
  }

  std::size_t memory_bytes() const override { return counts_.capacity() * sizeof(std::int64_t); }

 private:
  bool counts_nulls_;
  std::vector<std::int64_t> counts_;
};

template <class T>
class Summer final : public Total {
 public:
  explicit Summer(const AggregateRule& rule)
      : subject_(rule.subject),
        averages_(rule.function == Aggregate::Average || rule.function == Aggregate::RunningAverage) {}

  void add(const Column& values, std::span<const Row> groups, std::size_t group_count) override {
    states_.resize(group_count);
    for (std::size_t row = 0; row < groups.size(); ++row) add_to(states_[groups[row]], values, row);
  }

  Column add_running(const Column& values, std::span<const Row> groups, std::size_t group_count) override {
    states_.resize(group_count);
    ColumnBuilder out(subject_.type, groups.size());
    for (std::size_t row = 0; row < groups.size(); ++row) {
      add_to(states_[groups[row]], values, row);
      write(states_[groups[row]], out);
    }
    return out.finish();
  }

  Column results(std::size_t first, std::size_t count) override {
    ColumnBuilder out(subject_.type, count);
    for (const State& state : std::span(states_).subspan(first, count)) write(state, out);
    return out.finish();
  }

  std::size_t memory_bytes() const override { return states_.capacity() * sizeof(State); }

 private:
  struct State {
    T sum{};
    std::int64_t count = 0;
  };

  void add_to(State& state, const Column& values, std::size_t row) const {
    if (values.is_null(row)) return;
    if constexpr (std::is_same_v<T, Decimal>) {
      state.sum = state.count == 0 ? values.decimal(row) : state.sum + values.decimal(row);
    } else if constexpr (std::is_same_v<T, double>) {
      state.sum = state.count == 0 ? values.values<T>()[row] : state.sum + values.values<T>()[row];
    } else if (__builtin_add_overflow(state.sum, values.values<T>()[row], &state.sum)) {
      report_overflow();
    }
    ++state.count;
  }

  [[noreturn]] void report_overflow() const {
    throw Error("the sum does not fit an Integer, and Kettle would wrap it around; change the field to a BigNumber")
        .in_field(subject_.name);
  }

  void write(const State& state, ColumnBuilder& out) const {
    if (state.count == 0) return out.add_null();
    const T result = averages_ ? state.sum / static_cast<T>(state.count) : state.sum;
    if constexpr (std::is_same_v<T, Decimal>) {
      out.add_decimal(result);
    } else if constexpr (std::is_same_v<T, double>) {
      out.add_number(result);
    } else {
      out.add_integer(result);
    }
  }

  Field subject_;
  bool averages_;
  std::vector<State> states_;
};

/// The standard deviation, by Welford's method, whose rounding is Kettle's.
class Spread final : public Accumulator {
 public:
  explicit Spread(bool of_sample) : lost_freedom_(of_sample ? 1 : 0) {}

  void add(const Column& values, std::span<const Row> groups, std::size_t group_count) override {
    states_.resize(group_count);
    const std::span numbers = values.values<double>();
    for (std::size_t row = 0; row < groups.size(); ++row) {
      if (values.is_null(row)) continue;
      State& state = states_[groups[row]];
      const double delta = numbers[row] - state.mean;
      state.mean += delta / ++state.count;
      state.squares += delta * (numbers[row] - state.mean);
    }
  }

  Column results(std::size_t first, std::size_t count) override {
    ColumnBuilder out(Type::Number, count);
    for (const State& state : std::span(states_).subspan(first, count)) {
      const double freedom = state.count - lost_freedom_;
      freedom > 0 ? out.add_number(std::sqrt(state.squares / freedom)) : out.add_null();
    }
    return out.finish();
  }

  std::size_t memory_bytes() const override { return states_.capacity() * sizeof(State); }

 private:
  struct State {
    double count = 0, mean = 0, squares = 0;
  };

  double lost_freedom_;
  std::vector<State> states_;
};

}  // namespace

std::unique_ptr<Total> make_total(const AggregateRule& rule) {
  if (rule.subject.type == Type::Integer) return std::make_unique<Summer<std::int64_t>>(rule);
  if (rule.subject.type == Type::Number) return std::make_unique<Summer<double>>(rule);
  SAMOVAR_ASSERT(rule.subject.type == Type::BigNumber);
  return std::make_unique<Summer<Decimal>>(rule);
}

std::unique_ptr<Accumulator> make_accumulator(const AggregateRule& rule) {
  using enum Aggregate;
  switch (rule.function) {
    case None:
    case RunningSum:
    case RunningAverage: return std::make_unique<Nothing>(rule.subject.type);
    case CountRows:
    case CountValues: return std::make_unique<Counter>(rule.function == CountRows);
    case Sum:
    case Average: return make_total(rule);
    case Deviation:
    case SampleDeviation: return std::make_unique<Spread>(rule.function == SampleDeviation);
    case Min:
    case Max:
    case FirstValue:
    case LastValue:
    case FirstRow:
    case LastRow: return make_picker(rule);
    case CountDistinct:
    case Median:
    case Percentile:
    case NearestRank:
    case MiddleRank:
    case Concatenate:
    case CommaList: return make_collector(rule);
  }
  std::unreachable();
}

Column with_zero_for_null(const Column& column) {
  Value zero;
  if (column.type() == Type::Integer) zero = Value::integer(0);
  if (column.type() == Type::Number) zero = Value::number(0);
  if (column.type() == Type::BigNumber) zero = Value::big_number({});
  if (column.type() == Type::String) zero = Value::text({});
  ColumnBuilder out(column.type(), column.size());
  for (std::size_t row = 0; row < column.size(); ++row) column.is_null(row) ? out.add(zero) : out.add_from(column, row);
  return out.finish();
}

}  // namespace samovar
