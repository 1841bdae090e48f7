#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "steps/group/accumulator.h"
#include "steps/sort/numbering.h"
#include "steps/sort/sorter.h"
#include "value/compare.h"
#include "value/sort_key.h"

namespace samovar {
namespace {

/// Collects the values that are not NULL, and gives them back group by group.
class Collector : public Accumulator {
 public:
  Collector(const Field& subject, bool by_value) : schema_({with_plain_order(subject)}), by_value_(by_value) {}

  void add(const Column& values, std::span<const Row> groups, std::size_t group_count) final {
    counts_.resize(group_count);
    Rows rows, their_groups;
    for (Row row = 0; row < groups.size(); ++row) {
      if (values.is_null(row)) continue;
      rows.push_back(row);
      their_groups.push_back(groups[row]);
      ++counts_[groups[row]];
    }
    const Batch kept(schema_, {values.without_notes().take(rows)}, rows.size());
    const Column value_keys = by_value_ ? KeyFields(schema_).sort_keys(kept) : Column();
    sorter_.add(kept, ordinal_sort_keys(integer_column(their_groups), by_value_ ? &value_keys : nullptr));
  }

  std::size_t memory_bytes() const final { return counts_.capacity() * sizeof(std::uint64_t); }

 protected:
  std::span<const std::uint64_t> counts(std::size_t first, std::size_t count) const {
    return std::span(counts_).subspan(first, count);
  }
  std::string_view next_text() {
    advance();
    return sorted_.text(row_ - 1);
  }
  double next_number() {
    advance();
    return sorted_.values<double>()[row_ - 1];
  }

 private:
  void advance() {
    if (row_ == sorted_.size()) {
      sorted_ = sorter_.next().value().column(0);
      row_ = 0;
    }
    ++row_;
  }

  Schema schema_;
  bool by_value_;
  std::vector<std::uint64_t> counts_;
  Sorter sorter_;
  Column sorted_;
  std::size_t row_ = 0;
};

class Concatenation final : public Collector {
 public:
  explicit Concatenation(const AggregateRule& rule) : Collector(rule.subject, false), rule_(rule) {}

  Column results(std::size_t first, std::size_t count) override {
    ColumnBuilder out(Type::String, count);
    Buffer& text = out.text_buffer();
    for (const std::uint64_t values : counts(first, count)) {
      const std::size_t start = text.size();
      for (std::uint64_t i = 0; i < values; ++i) {
        if (rule_.separates_empty_text ? i > 0 : text.size() > start) text.append(rule_.separator);
        text.append(next_text());
      }
      values == 0 && rule_.separates_empty_text ? out.add_null() : out.end_text();
    }
    return out.finish();
  }

 private:
  AggregateRule rule_;
};

class Ranking final : public Collector {
 public:
  explicit Ranking(const AggregateRule& rule)
      : Collector(rule.subject, true), fraction_(rule.percentile / 100), method_(rule.function) {}

  Column results(std::size_t first, std::size_t count) override {
    ColumnBuilder out(Type::Number, count);
    for (const std::uint64_t values : counts(first, count)) values == 0 ? out.add_null() : out.add_number(of(values));
    return out.finish();
  }

 private:
  /// The place among that many values, counted from 1.
  double place_among(double size) const {
    const double below = fraction_ * size;
    if (method_ == Aggregate::MiddleRank && below == std::floor(below)) return below + 0.5;
    return method_ == Aggregate::MiddleRank || method_ == Aggregate::NearestRank ? std::ceil(below)
                                                                                 : fraction_ * (size + 1);
  }

  double of(std::uint64_t values) {
    const auto size = static_cast<double>(values);
    const double place = std::clamp(place_among(size), 1.0, size);
    const auto rank = static_cast<std::uint64_t>(place);
    double lower = 0, upper = 0;
    for (std::uint64_t i = 1; i <= values; ++i) {
      const double value = next_number();
      if (i == rank) lower = value;
      if (i == rank + 1) upper = value;
    }
    return place == std::floor(place) ? lower : lower + (place - std::floor(place)) * (upper - lower);
  }

  double fraction_;
  Aggregate method_;
};

/// Numbers the distinct values and lists the pairs of group and value, dropping repeats now and then. What does not
/// fit in memory goes to a sort.
class DistinctCounter final : public Accumulator {
 public:
  explicit DistinctCounter(const AggregateRule& rule)
      : none_is_null_(rule.no_distinct_is_null),
        keys_(Schema({with_plain_order(rule.subject)})),
        values_(rule.subject.type) {}

  void add(const Column& values, std::span<const Row> groups, std::size_t group_count) override {
    constexpr std::size_t kFewPairs = 1 << 21, kMostValueBytes = 1 << 30;
    counts_.resize(group_count);
    Rows firsts;
    const Rows ids = index_.insert(Keys({&values, 1}, groups.size()), &firsts);
    for (const Row row : firsts) values_.add_from(values, row);
    for (std::size_t row = 0; row < groups.size(); ++row) {
      if (!counts_as_null(values, row)) pairs_.push_back({groups[row], ids[row]});
    }
    if (pairs_.size() > std::max(kFewPairs, 2 * distinct_pairs_)) drop_repeats();
    const std::size_t bytes = index_.memory_bytes() + values_.memory_bytes() + 2 * pairs_.size() * sizeof(Pair);
    if (values_.memory_bytes() > kMostValueBytes || !memory_.covers(bytes)) spill();
  }

  Column results(std::size_t first, std::size_t count) override {
    if (first == 0) count_all();
    ColumnBuilder out(Type::Integer, count);
    for (const std::int64_t distinct : std::span(counts_).subspan(first, count))
      distinct == 0 && none_is_null_ ? out.add_null() : out.add_integer(distinct);
    return out.finish();
  }

  std::size_t memory_bytes() const override { return 2 * counts_.capacity() * sizeof(std::int64_t); }

 private:
  struct Pair {
    Row group, value;
  };

  /// A counting sort by group, after which a value is a repeat if the group that last had it is this one.
  void drop_repeats() {
    std::vector<std::size_t> ends(counts_.size());
    for (const Pair pair : pairs_) ++ends[pair.group];
    std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), std::size_t{0});
    Rows by_group(pairs_.size());
    for (const Pair pair : pairs_) by_group[ends[pair.group]++] = pair.value;

    Rows last_group(index_.size(), kNoRow);
    distinct_pairs_ = 0;
    for (std::size_t i = 0, group = 0; group < ends.size(); ++group) {
      for (; i < ends[group]; ++i) {
        pairs_[distinct_pairs_] = {static_cast<Row>(group), by_group[i]};
        distinct_pairs_ += std::exchange(last_group[by_group[i]], group) != group ? 1 : 0;
      }
    }
    pairs_.resize(distinct_pairs_);
  }

  void spill() {
    drop_repeats();
    const Column values = values_.finish();
    const Schema schema({{.name = "group", .type = Type::Integer}});
    for (std::size_t first = 0; first < pairs_.size(); first += batch_rows()) {
      Rows groups, rows;
      for (const Pair pair : std::span(pairs_).subspan(first, std::min(batch_rows(), pairs_.size() - first))) {
        groups.push_back(pair.group);
        rows.push_back(pair.value);
      }
      const Column numbers = integer_column(groups), taken = values.take(rows);
      const Column value_keys = keys_.sort_keys({&taken, 1}, rows.size());
      spilled_.add({schema, {numbers}, rows.size()}, ordinal_sort_keys(numbers, &value_keys));
    }
    has_spilled_ = true;
    index_ = {};
    pairs_ = std::vector<Pair>();
    distinct_pairs_ = 0;
    memory_.release();
  }

  void count_all() {
    has_spilled_ ? spill() : drop_repeats();
    for (const Pair pair : pairs_) ++counts_[pair.group];
    while (const auto batch = spilled_.next()) {
      for (const std::int64_t group : batch->column(0).values<std::int64_t>()) ++counts_[group];
    }
  }

  bool none_is_null_;
  KeyFields keys_;
  KeyIndex index_;
  ColumnBuilder values_;
  std::vector<Pair> pairs_;
  std::size_t distinct_pairs_ = 0;
  Allowance memory_;
  Sorter spilled_{Sorter::Duplicates::FirstOnly};
  bool has_spilled_ = false;
  std::vector<std::int64_t> counts_;
};

}  // namespace

std::unique_ptr<Accumulator> make_collector(const AggregateRule& rule) {
  if (rule.function == Aggregate::CountDistinct) return std::make_unique<DistinctCounter>(rule);
  if (concatenates(rule.function)) return std::make_unique<Concatenation>(rule);
  return std::make_unique<Ranking>(rule);
}

}  // namespace samovar
