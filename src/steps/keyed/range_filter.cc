#include "steps/keyed/range_filter.h"

#include <algorithm>
#include <array>

#include "value/compare.h"

namespace samovar::keyed {
namespace {

/// Each incoming row is compared with all the rows of its key, so beyond these sizes the server's indexes are quicker.
constexpr std::uint64_t kLargestKeyedTable = 1'000'000, kLargestTableWithoutKey = 5'000;

bool is_range(const KeyCondition& key) { return !is_equality(key.comparator) && needs_field(key.comparator); }

/// Whether the condition holds where the stored value is less, equal and greater.
std::array<bool, 3> outcomes_of(Comparator comparator) {
  const bool differs = comparator == Comparator::NotEqual;
  return {differs || comparator == Comparator::Less || comparator == Comparator::LessOrEqual,
          comparator == Comparator::LessOrEqual || comparator == Comparator::GreaterOrEqual,
          differs || comparator == Comparator::Greater || comparator == Comparator::GreaterOrEqual};
}

}  // namespace

RangeFilter::RangeFilter(const Target& target, const Schema& in, std::vector<KeyCondition>& conditions) {
  const bool has_key = std::ranges::any_of(conditions, is_equality, &KeyCondition::comparator);
  if (target.table->estimated_rows > (has_key ? kLargestKeyedTable : kLargestTableWithoutKey)) return;
  for (const KeyCondition& key : conditions) {
    if (!is_range(key)) continue;
    const std::size_t field = in.index_of(key.field);
    const StoredForm form(target.database, target.column(key.column), in[field], StoredForm::Use::SoughtKey);
    if (key.comparator == Comparator::Like || !form.decides_equality() ||
        !(is_numeric(form.type()) || is_temporal(form.type()))) {
      bounds_.clear();
      return;
    }
    bounds_.push_back({.field = field, .comparator = key.comparator, .form = form});
  }
  std::erase_if(conditions, is_range);
}

std::vector<std::string> RangeFilter::sql() const {
  std::vector<std::string> expressions;
  for (const Bound& bound : bounds_) {
    expressions.push_back(fmt::format("{} AS samovar_r{}", bound.form.sql(), expressions.size()));
  }
  return expressions;
}

std::vector<Field> RangeFilter::fields() const {
  std::vector<Field> fields;
  for (const Bound& bound : bounds_) fields.push_back({.type = bound.form.type()});
  return fields;
}

std::vector<Column> RangeFilter::of_columns(std::span<const Column> stored) const {
  std::vector<Column> columns;
  for (const Bound& bound : bounds_) columns.push_back(bound.form.of_column(stored[columns.size()]));
  return columns;
}

void RangeFilter::narrow(const Batch& in, std::span<const Column> stored, std::span<Span> spans, Rows* several) const {
  struct Test {
    Column stored, sought;
    Comparer compare;
    std::array<bool, 3> outcomes;
  };
  std::vector<Test> tests;
  for (const Bound& bound : bounds_) {
    Rows unfit;
    const Column &column = stored[tests.size()], sought = bound.form.of_field(in.column(bound.field), unfit);
    tests.push_back({column, sought, Comparer(column, sought), outcomes_of(bound.comparator)});
  }

  for (Row row = 0; row < spans.size(); ++row) {
    const auto meets = [&](Row candidate) {
      return std::ranges::all_of(tests, [&](const Test& test) {
        return !test.stored.is_null(candidate) && !test.sought.is_null(row) &&
               test.outcomes[test.compare(candidate, row) + 1];
      });
    };
    const auto next_from = [&](Row candidate) {
      while (candidate < spans[row].end && !meets(candidate)) ++candidate;
      return candidate;
    };
    const Row first = next_from(spans[row].first);
    const bool is_found = first < spans[row].end;
    if (is_found && several != nullptr && next_from(first + 1) < spans[row].end) several->push_back(row);
    spans[row] = is_found ? Span{.first = first, .end = first + 1} : Span{};
  }
}

}  // namespace samovar::keyed
