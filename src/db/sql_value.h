#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "base/buffer.h"
#include "db/source.h"
#include "value/batch.h"

/// Values as JDBC passes them between Kettle and any database.
namespace samovar::db {

/// The instants by which JDBC stands for PostgreSQL's infinite times.
constexpr std::int64_t kEndOfTime = 9223372036825200000, kStartOfTime = -9223372036832400000;

/// Rows as Kettle binds them: see Database.
Batch as_bound(const Batch& rows, const Source& source);
Schema as_bound(const Schema& fields, const Source& source);

/// A query's fields as Kettle makes them: with default masks, and with names that are neither blank nor repeated.
Schema result_schema(std::vector<Field> fields);

/// A value of a Date or Timestamp column.
inline Timestamp instant_at(const Column& column, std::size_t row) {
  return column.type() == Type::Date ? Timestamp{column.values<std::int64_t>()[row], 0}
                                     : column.values<Timestamp>()[row];
}
inline void add_instant(ColumnBuilder& out, Timestamp instant) {
  out.type() == Type::Date ? out.add_date(instant.millis) : out.add_timestamp(instant);
}
/// The zone in whose wall-clock time a field is sent.
TimeZone zone_of(const Field& field, const Source& source);

/// An ISO date, time of day or both, with an offset or else in `zone`.
std::optional<Timestamp> parse_sql_time(std::string_view text, const TimeZone& zone);
/// Adds a value as servers print it to the column of `field`. One that does not fit is an Error.
void add_sql_text(ColumnBuilder& out, std::string_view text, const Field& field, const TimeZone& zone);

/// Writes a batch's values as servers read them, unquoted.
class SqlPrinter {
 public:
  /// With `offsets`, a time is followed by its zone's offset.
  SqlPrinter(const Batch& rows, const Source& source, bool offsets);

  /// A value that is not NULL. Strings and Binaries are their bytes, and Booleans 1 or 0.
  void print(std::size_t column, std::size_t row, Buffer& out) const;
  /// All rows as the tab-separated lines that both COPY and LOAD DATA read.
  void print_lines(Buffer& out) const;

 private:
  void print_time(Timestamp instant, const TimeZone& zone, Buffer& out) const;

  const Batch& rows_;
  std::vector<TimeZone> zones_;
  bool offsets_;
};

}  // namespace samovar::db
