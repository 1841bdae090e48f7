#pragma once

#include <mariadb/mysql.h>

#include <span>
#include <vector>

#include "db/source.h"
#include "db/sql_value.h"
#include "value/batch.h"

namespace samovar::db::mysql {

/// The field that Kettle makes of a column.
Field field_of(const MYSQL_FIELD& column, const Source& source);

/// The columns of a result, whose values come as text.
class Layout {
 public:
  /// Kettle leaves a String's length open when it reads rows, but not when it asks what a query gives.
  Layout(MYSQL_RES* result, const Source& source, bool text_lengths);

  const Schema& schema() const { return schema_; }
  /// Adds a row to `out`, without ending it.
  void add_row(MYSQL_ROW row, const unsigned long* lengths, BatchBuilder& out) const;

 private:
  void add_time(std::string_view text, std::size_t index, ColumnBuilder& out) const;

  Schema schema_;
  std::vector<enum_field_types> types_;
  TimeZone zone_;
  Source::ZeroDates zero_dates_;
};

/// Writes a batch's values into statements, as Kettle's JDBC driver does.
class Literals {
 public:
  Literals(MYSQL* connection, const Batch& rows, const Source& source);
  /// Appends `pieces` with a row's values between them.
  void fill(std::span<const std::string> pieces, std::size_t row, Buffer& out) const;

 private:
  void append(std::size_t index, std::size_t row, Buffer& out) const;

  MYSQL* connection_;
  const Batch& rows_;
  SqlPrinter printer_;
};

}  // namespace samovar::db::mysql
