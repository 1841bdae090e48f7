#include "engine/step.h"
#include "steps/group/aggregation.h"
#include "value/default_mask.h"

namespace samovar {
namespace {

struct Statistics {
  std::string field;
  bool count = true, mean = true, deviation = true, min = true, max = true, median = true, interpolate = true;
  double fraction = -1;

  void declare(Declaration& o) {
    o("source_field_name", field, "Input field", "A numeric field.").names(Role::Field);
    o("N", count, "N", "The number of values.");
    o("mean", mean, "Mean", "Their average.");
    o("stdDev", deviation, "Standard deviation", "That of a sample.");
    o("min", min, "Minimum", "The least.");
    o("max", max, "Maximum", "The greatest.");
    o("median", median, "Median", "The 50th percentile.");
    o("percentile", fraction, "Percentile", "Another one, as a fraction from 0 to 1. Below 0, none.");
    o("interpolate", interpolate, "Interpolate", "Whether a percentile may lie anywhere between two values.");
  }
};

class UnivariateStats : public Step {
  void declare(Declaration& o) override { o.list("univariate_stats", wanted_, "Statistics", "What to work out."); }

  void check() override {
    for (const Statistics& each : wanted_) {
      if (each.fraction > 1) throw Error("the percentile is {}; the most is 1", each.fraction).in_field(each.field);
    }
  }

  Schema fields(const InputFields&) override { return plan(); }

  Schema plan() {
    std::vector<Field> fields;
    rules_.clear();
    for (const Statistics& each : wanted_) {
      const auto add = [&](bool wanted, std::string_view label, Aggregate function, double percentile = 50) {
        if (!wanted) return;
        fields.push_back(new_field(fmt::format("{}({})", each.field, label), Type::Number));
        rules_.push_back(
            {.function = function, .subject = {.name = each.field, .type = Type::Number}, .percentile = percentile});
      };
      const Aggregate ranking = each.interpolate ? Aggregate::Percentile : Aggregate::MiddleRank;
      add(each.count, "N", Aggregate::CountValues);
      add(each.mean, "mean", Aggregate::Average);
      add(each.deviation, "stdDev", Aggregate::SampleDeviation);
      add(each.min, "min", Aggregate::Min);
      add(each.max, "max", Aggregate::Max);
      add(each.median, "median", ranking);
      const std::string percent =
          Printer({.type = Type::Number, .mask = "0.##"}).print(Value::number(each.fraction * 100));
      add(each.fraction >= 0, percent + "th percentile", ranking, each.fraction * 100);
    }
    return Schema().plus(fields);
  }

  static Column as_numbers(const Column& column) {
    Rejects none;
    return Converter({.type = column.type()}, Type::Number).convert(column, none);
  }

  std::vector<Column> subjects(const Batch& batch) const {
    std::vector<Column> columns;
    for (const AggregateRule& rule : rules_) {
      const Column& column = batch.column(batch.schema().index_of(rule.subject.name));
      if (!is_numeric(column.type()))
        throw Error("it is a {}, and statistics need a number", name_of(column.type())).in_field(rule.subject.name);
      columns.push_back(as_numbers(column));
    }
    return columns;
  }

  Task<> run(Hops& hops) override {
    const Schema out = plan();
    Accumulators totals(rules_, false);
    totals.add(std::vector(rules_.size(), Column::nulls(Type::Number, 0)), {}, 1);
    while (const auto batch = co_await hops.input().next()) totals.add(subjects(*batch), Rows(batch->rows()), 1);
    std::vector<Column> results = totals.results(0, 1);
    for (Column& result : results) result = as_numbers(result);
    hops.put({out, std::move(results), 1});
  }

  std::vector<Statistics> wanted_;
  std::vector<AggregateRule> rules_;
};

const RegisterStep<UnivariateStats> kType({
    .id = "UnivariateStats",
    .name = "Univariate statistics",
    .category = "Statistics",
    .help = "Gives one row of statistics on some numeric fields.",
});

}  // namespace
}  // namespace samovar
