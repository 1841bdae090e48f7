#include <algorithm>
#include <utility>

#include "steps/keyed/dimension_options.h"
#include "steps/keyed/history.h"
#include "steps/keyed/key_conversion.h"

namespace samovar::keyed {
namespace {

/// The columns that are kept of each stored version.
enum FoundColumn : std::uint8_t { kFoundKey, kFoundFrom, kFoundTo, kReturned };

/// Dates with `missing` for NULL.
Column filled(const Column& dates, std::int64_t missing) {
  if (!dates.may_have_nulls()) return dates;
  const auto values = dates.values<std::int64_t>();
  ColumnBuilder out(Type::Date, dates.size());
  for (Row row = 0; row < dates.size(); ++row) out.add_date(dates.is_null(row) ? missing : values[row]);
  return out.finish();
}

/// Dimension lookup/update in lookup mode: an as-of join.
class DimensionFinder : public Finder {
 public:
  DimensionFinder(const DimensionOptions& options, StepContext& context, const Schema& in)
      : options_(options),
        context_(context),
        target_(options.target.open(context)),
        out_(dimension_lookup_fields(options, context, in)),
        // Only a preloaded cache converts keys to their columns' types.
        keys_(target_, in, options.natural_key, options.preloads ? KeyConversion::ByMask : KeyConversion::None),
        stored_(StoredRows::shared(context, query(in))) {}

 private:
  RowQuery query(const Schema& in) const {
    const db::TableColumn &from = target_.column(options_.from_column), &to = target_.column(options_.to_column);
    std::vector<std::string> select = {target_.column(options_.technical_key.column).sql_name, from.sql_name,
                                       to.sql_name};
    std::vector<Field> fields = {{.type = Type::Integer}, {.type = Type::Date}, {.type = Type::Date}};
    for (const auto& attribute : options_.attributes) {
      fields.push_back(out_[in.size() + 1 + select.size() - kReturned]);
      select.push_back(target_.column(attribute.column).sql_name);
    }
    const Schema kept(std::move(fields));

    // A NULL start means "always" only where the step would write one. A version with a NULL end is never valid.
    const auto start = options_.start_date_choice;
    const bool may_lack_start = start == DimensionOptions::StartDate::Field ||
                                (start == DimensionOptions::StartDate::Null && options_.has_start_date);
    const auto reduce = [kept, &from, &to, may_lack_start](const Batch& rows) {
      Rows failed;
      std::vector<Column> columns = {
          convert_plainly(rows.column(kFoundKey), Type::Integer, failed),
          filled(stored_dates(rows.column(kFoundFrom), from), may_lack_start ? kNoStart : INT64_MAX),
          filled(stored_dates(rows.column(kFoundTo), to), kNoStart)};
      for (std::size_t i = kReturned; i < kept.size(); ++i) {
        columns.push_back(convert_plainly(rows.column(i), kept[i].type, failed));
      }
      return Batch(kept, std::move(columns), rows.rows());
    };
    return {.target = target_,
            .key = TableKey(target_, keys_.schema(), keys_.conditions()),
            .select = std::move(select),
            .reduce = reduce,
            .kept = kept,
            .sorted_by = kFoundFrom};
  }

  StoredRows& stored_rows() const override { return *stored_; }

  Batch key_values(const Batch& in, Rejects& rejects) const override {
    return stored_->key().values(keys_.convert(in, rejects));
  }

  Batch output(const Batch& in, const Found& found, Rejects& rejects) const override {
    const Column date_column = options_.dates_of(in, context_);
    const auto dates = date_column.values<std::int64_t>();
    const auto keys = found.stored.column(kFoundKey).values<std::int64_t>();
    const auto from = found.stored.column(kFoundFrom).values<std::int64_t>();
    const auto to = found.stored.column(kFoundTo).values<std::int64_t>();
    const std::int64_t unknown_key = options_.unknown_key(target_.database.engine());

    constexpr Row kLookAhead = 16;
    Rows versions(in.rows(), kNoRow);
    for (Row row = 0; row < in.rows(); ++row) {
      if (row + kLookAhead < in.rows()) {
        __builtin_prefetch(from.data() + found.spans[row + kLookAhead].first);
        __builtin_prefetch(to.data() + found.spans[row + kLookAhead].first);
      }
      const Span span = found.spans[row];
      auto begun = static_cast<Row>(std::upper_bound(from.begin() + span.first, from.begin() + span.end, dates[row]) -
                                    from.begin());
      while (begun > span.first && to[begun - 1] <= dates[row]) --begun;
      if (begun > span.first) versions[row] = begun - 1;
    }

    ColumnBuilder found_keys(Type::Integer, in.rows());
    for (const Row version : versions) found_keys.add_integer(version == kNoRow ? unknown_key : keys[version]);
    std::vector<Column> added = {found_keys.finish()};
    for (const Column& returned : std::span(found.stored.columns()).subspan(kReturned)) {
      added.push_back(returned.take(versions));
    }
    context_.counters().input += in.rows();
    return without_rejects(with_added(in, out_, added), rejects);
  }

  const DimensionOptions& options_;
  StepContext& context_;
  Target target_;
  Schema out_;
  ConvertedKeys keys_;
  std::shared_ptr<StoredRows> stored_;
};

}  // namespace

Schema dimension_lookup_fields(const DimensionOptions& options, StepContext& context, const Schema& in) {
  const Schema keyed = options.with_key(in, context.name());
  if (options.attributes.empty()) return keyed;
  const Target target = options.target.open(context);
  std::vector<Field> returned;
  for (const auto& attribute : options.attributes) {
    Field& field = returned.emplace_back(target.column(attribute.column).field);
    if (!attribute.field.empty()) field.name = attribute.field;
    field.origin = context.name();
  }
  return keyed.plus(returned);
}

std::shared_ptr<const Finder> make_dimension_finder(const DimensionOptions& options, StepContext& context,
                                                    const Schema& in) {
  return std::make_shared<DimensionFinder>(options, context, in);
}

}  // namespace samovar::keyed
