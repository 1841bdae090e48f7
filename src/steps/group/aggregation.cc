#include "steps/group/aggregation.h"

#include <utility>

#include "value/default_mask.h"
#include "value/java_number.h"

namespace samovar {
namespace {

constexpr int kCountLength = 10;

/// The type in which a subject is aggregated.
Type working_type(Aggregate function, Type subject, bool sums_are_numbers) {
  if (counts(function) || picks(function)) return subject;
  if (concatenates(function)) return Type::String;
  if (function == Aggregate::RunningAverage && subject == Type::Integer) return Type::Number;
  return sums(function) && is_numeric(subject) && !sums_are_numbers ? subject : Type::Number;
}

Field result_field(const AggregateField& aggregate, const Field* subject, Type working, Grouping grouping) {
  const Aggregate function = aggregate.function;
  Field field = new_field(aggregate.name, counts(function) ? Type::Integer : working);
  if (grouping == Grouping::AllRows) {
    if (counts(function)) field.length = kCountLength;
    // Kettle would print a count of dates with their mask.
    if (subject != nullptr && is_temporal(subject->type) == is_temporal(field.type)) field.mask = subject->mask;
  } else if (picks(function) || (grouping == Grouping::InMemory && sums(function) && working == subject->type)) {
    field = *subject;
    field.name = aggregate.name;
  } else if (!counts(function)) {
    field.length = subject->length;
    field.precision = subject->type == Type::Integer ? 0 : subject->precision;
  }
  return field;
}

double percentile_of(const AggregateField& aggregate) {
  if (aggregate.function != Aggregate::Percentile && aggregate.function != Aggregate::NearestRank) return 50;
  const std::optional<double> percentile = parse_java_double(aggregate.value);
  if (percentile && *percentile > 0 && *percentile <= 100) return *percentile;
  throw Error("the percentile is {}; it must be above 0 and at most 100", shown(aggregate.value))
      .in_field(aggregate.name);
}

}  // namespace

Aggregation::Aggregation(std::span<const AggregateField> aggregates, const Schema& in, Grouping grouping,
                         const Variables& variables)
    : null_is_zero_(variables.is_on("KETTLE_AGGREGATION_ALL_NULLS_ARE_ZERO")) {
  const bool in_memory = grouping == Grouping::InMemory;
  const bool sums_are_numbers =
      in_memory && variables.is_on("KETTLE_COMPATIBILITY_MEMORY_GROUP_BY_SUM_AVERAGE_RETURN_NUMBER_TYPE");
  for (const AggregateField& aggregate : aggregates) {
    AggregateRule& rule = rules_.emplace_back(AggregateRule{
        .function = aggregate.function,
        .percentile = percentile_of(aggregate),
        .separator = aggregate.function == Aggregate::CommaList ? ", " : aggregate.value,
        .null_is_minimum = variables.is_on("KETTLE_AGGREGATION_MIN_NULL_IS_VALUED"),
        .skips_empty_text = in_memory,
        .no_distinct_is_null = !in_memory,
    });
    Source& source = sources_.emplace_back();
    if (aggregate.function == Aggregate::CountRows) {
      const auto index = in.find(aggregate.subject);
      fields_.push_back(result_field(aggregate, index ? &in[*index] : nullptr, Type::Integer, grouping));
      continue;
    }
    const Field& subject = in[source.column.emplace(in.index_of(aggregate.subject))];
    rule.subject = subject;
    rule.subject.type = working_type(aggregate.function, subject.type, sums_are_numbers);
    if (concatenates(aggregate.function)) {
      source.printer.emplace(subject);
    } else if (rule.subject.type != subject.type) {
      source.converter.emplace(subject, rule.subject.type);
    }
    fields_.push_back(result_field(aggregate, &subject, rule.subject.type, grouping));
  }
}

Column Aggregation::subject(std::size_t index, const Batch& batch) const {
  const Source& source = sources_[index];
  if (!source.column) return {};
  const Column& column = batch.column(*source.column);
  if (source.printer) return source.printer->print(column);
  if (!source.converter) return column;
  Rejects rejects;
  Column converted = source.converter->convert(column, rejects);
  rejects.raise(batch);
  return converted;
}

std::vector<Column> Aggregation::subjects(const Batch& batch) const {
  std::vector<Column> columns(sources_.size());
  for (std::size_t i = 0; i < columns.size(); ++i) columns[i] = subject(i, batch);
  return columns;
}

Accumulators::Accumulators(std::span<const AggregateRule> rules, bool null_is_zero) : null_is_zero_(null_is_zero) {
  for (const AggregateRule& rule : rules) each_.push_back(make_accumulator(rule));
}

void Accumulators::add(std::span<const Column> subjects, std::span<const Row> groups, std::size_t group_count) {
  for (std::size_t i = 0; i < each_.size(); ++i) each_[i]->add(subjects[i], groups, group_count);
}

std::vector<Column> Accumulators::results(std::size_t first, std::size_t count) {
  std::vector<Column> columns;
  for (const auto& accumulator : each_) {
    const Column column = accumulator->results(first, count);
    columns.push_back(null_is_zero_ && column.may_have_nulls() ? with_zero_for_null(column) : column);
  }
  return columns;
}

std::size_t Accumulators::memory_bytes() const {
  std::size_t bytes = 0;
  for (const auto& accumulator : each_) bytes += accumulator->memory_bytes();
  return bytes;
}

}  // namespace samovar
