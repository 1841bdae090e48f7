#pragma once

#include <cstdint>
#include <string>

#include "db/database.h"
#include "value/column.h"
#include "value/time_zone.h"

namespace samovar::keyed {

/// Brings a field's values and a table column's to one type and spelling, in which they are equal exactly if writing
/// the one would leave the other.
class StoredForm {
 public:
  enum class Use : std::uint8_t {
    Value,
    StoredKey,  ///< A key that the step also inserts, and must find again however the column narrows it.
    SoughtKey,  ///< A key that is only looked for: 8.4 does not find 8.
  };

  StoredForm(const db::Database& database, const db::TableColumn& column, Field field, Use use);

  Type type() const { return type_; }
  /// The expression whose results of_column() takes.
  std::string sql() const;
  /// Whether equal forms are what the database takes as equal keys.
  bool decides_equality() const;
  /// Whether the form's values mean to the server what the field's do, and so can be sent in their place.
  bool can_be_sent() const;

  /// The field's values as the server gets them: an empty text is NULL, and a Number has the field's precision.
  Column as_sent(const Column& values) const;
  /// Adds to `unfit` the rows that the column would refuse, or whose stored form cannot be told.
  Column of_field(const Column& field, Rows& unfit) const;
  Column of_column(const Column& stored) const;

 private:
  Column texts_of_field(const Column& values, Rows& unfit) const;
  Column canonical_texts(const Column& texts) const;
  Column numbers_of_field(const Column& values, Rows& unfit) const;
  double narrowed(double number) const;
  Decimal decimal_for(double number) const;
  Column times_of_field(const Column& values) const;
  Timestamp narrowed(Timestamp time) const;

  const db::Source* source_;
  db::Engine engine_;
  const db::TableColumn* column_;
  Field field_;
  Use use_;
  Type type_;
  int scale_;  ///< The digits kept after the point, or -1 for all.
  TimeZone written_zone_, read_zone_;
};

/// Converts as a database does, with no mask: text is plain decimal or ISO. Failures are NULL, and added to `failed`.
Column convert_plainly(const Column& values, Type type, Rows& failed);

}  // namespace samovar::keyed
