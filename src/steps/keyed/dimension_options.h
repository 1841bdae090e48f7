#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "steps/keyed/finder.h"
#include "steps/keyed/round_writer.h"
#include "steps/keyed/technical_key.h"

namespace samovar::keyed {

struct DimensionOptions {
  enum class UpdateType : std::uint8_t {
    Insert,
    Update,
    PunchThrough,
    DateInsertedOrUpdated,
    DateInserted,
    DateUpdated,
    LastVersion,
  };
  enum class StartDate : std::uint8_t { Usual, RowDate, TransformationStart, Null, Field };

  struct Attribute {
    std::string field, column, type_name;
    UpdateType type() const;
  };

  TargetOptions target;
  bool updates = false;
  std::vector<KeyCondition> natural_key;
  std::vector<Attribute> attributes;
  TechnicalKeyOptions technical_key;
  std::string key_field, version_column;
  std::string date_field, from_column, to_column;
  int min_year = 1900, max_year = 2199;
  bool has_start_date = false;
  StartDate start_date_choice = StartDate::Usual;
  std::string start_date_field;
  bool preloads = false;

  StartDate start_date() const { return has_start_date ? start_date_choice : StartDate::Usual; }
  /// The key of the row that stands for unknown members.
  std::int64_t unknown_key(db::Engine engine) const;
  /// The incoming fields and the technical key.
  Schema with_key(const Schema& in, const std::string& step) const;
  /// Each row's date, or the transformation's start, as a Date column. A NULL is an Error.
  Column dates_of(const Batch& in, StepContext& context) const;
};

std::int64_t run_start(StepContext& context);
/// Where the transformation's logged date range starts.
std::int64_t date_range_start(StepContext& context);
/// A field's values as Dates, read by its mask.
Column as_dates(const Batch& in, std::size_t field);
/// A date range column's values as Dates.
Column stored_dates(const Column& stored, const db::TableColumn& column);
/// The incoming rows as the step passes them on: in their types, no longer as the file spelled them.
Batch with_added(const Batch& in, const Schema& out, std::span<const Column> added);

/// The options outlive the results.
std::unique_ptr<RoundWriter> make_dimension_loader(const DimensionOptions& options, StepContext& context,
                                                   const Schema& in);
std::shared_ptr<const Finder> make_dimension_finder(const DimensionOptions& options, StepContext& context,
                                                    const Schema& in);
/// The fields that go out in lookup mode.
Schema dimension_lookup_fields(const DimensionOptions& options, StepContext& context, const Schema& in);

}  // namespace samovar::keyed
