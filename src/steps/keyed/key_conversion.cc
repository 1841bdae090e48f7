#include "steps/keyed/key_conversion.h"

#include <algorithm>
#include <array>
#include <utility>

#include "value/calendar.h"

namespace samovar::keyed {
namespace {

/// The masks in Spoon's list that have no hours.
constexpr auto kTimelessMasks =
    std::to_array<std::string_view>({"yyyy/MM/dd", "yyyy-MM-dd", "yyyyMMdd", "MM/dd/yyyy", "MM-dd-yyyy", "MM/dd/yy",
                                     "MM-dd-yy", "dd/MM/yyyy", "dd-MM-yyyy"});

Column without_time(const Column& dates) {
  const TimeZone zone = TimeZone::local();
  const auto values = dates.values<std::int64_t>();
  ColumnBuilder days(Type::Date, dates.size());
  for (Row row = 0; row < dates.size(); ++row) {
    if (dates.is_null(row)) {
      days.add_null();
    } else {
      days.add_date(truncate_date(values[row], DateUnit::Day, zone));
    }
  }
  return days.finish();
}

}  // namespace

ConvertedKeys::ConvertedKeys(const Target& target, const Schema& in, std::span<const KeyCondition> conditions,
                             KeyConversion conversion)
    : conditions_(without_between(conditions)) {
  std::vector<Field> fields;
  for (KeyCondition& key : conditions_) {
    if (!needs_field(key.comparator)) continue;
    Source& source = sources_.emplace_back(in.index_of(key.field));
    Field field = in[source.field];
    const Type type = target.column(key.column).field.type;
    source.drops_time = conversion == KeyConversion::AsShown && field.type == Type::Date &&
                        std::ranges::contains(kTimelessMasks, field.mask);
    if (conversion != KeyConversion::None && type != field.type && type != Type::None) {
      source.converter.emplace(field, type);
      field = {.type = type};
    }
    // One field may meet columns of two types.
    key.field = field.name = std::to_string(fields.size());
    fields.push_back(std::move(field));
  }
  schema_ = Schema(std::move(fields));
}

Batch ConvertedKeys::convert(const Batch& in, Rejects& rejects) const {
  std::vector<Column> columns;
  for (const Source& source : sources_) {
    const Column values = source.drops_time ? without_time(in.column(source.field)) : in.column(source.field);
    columns.push_back(source.converter ? source.converter->convert(values, rejects) : values);
  }
  return {schema_, std::move(columns), in.rows()};
}

}  // namespace samovar::keyed
