#include "db/mysql/types.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "db/dialect.h"

namespace samovar::db::mysql {
namespace {

constexpr unsigned kBinaryCharacterSet = 63, kBytesPerCharacter = 4, kUnfixedDecimals = 31;

}  // namespace

Field field_of(const MYSQL_FIELD& column, const Source& source) {
  const bool is_unsigned = (column.flags & UNSIGNED_FLAG) != 0;
  const int decimals = static_cast<int>(column.decimals);
  const auto length = static_cast<int>(std::min<unsigned long>(column.length, std::numeric_limits<int>::max()));
  switch (column.type) {
    case MYSQL_TYPE_TINY:
      return length == 1 && source.tiny_int_is_boolean ? Field{.type = Type::Boolean} : integer_field(2);
    case MYSQL_TYPE_SHORT: return integer_field(4);
    case MYSQL_TYPE_INT24:
    case MYSQL_TYPE_LONG: return integer_field(9);
    case MYSQL_TYPE_LONGLONG:
      return is_unsigned ? Field{.type = Type::BigNumber, .length = 16, .precision = 0} : integer_field(15);
    case MYSQL_TYPE_DECIMAL:
    case MYSQL_TYPE_NEWDECIMAL: return decimal_field(length - (decimals > 0 ? 1 : 0) - (is_unsigned ? 0 : 1), decimals);
    case MYSQL_TYPE_FLOAT:
    case MYSQL_TYPE_DOUBLE:
      if (column.decimals >= kUnfixedDecimals || decimals >= length) return {.type = Type::Number};
      return {.type = length > 15 ? Type::BigNumber : Type::Number,
              .length = length,
              .precision = decimals > 0 ? decimals : -1};
    case MYSQL_TYPE_BIT: return {.type = length == 1 ? Type::Boolean : Type::Binary};
    case MYSQL_TYPE_YEAR: return source.year_is_date ? Field{.type = Type::Date} : integer_field(4);
    case MYSQL_TYPE_DATE:
    case MYSQL_TYPE_TIME: return {.type = Type::Date};
    case MYSQL_TYPE_DATETIME:
    case MYSQL_TYPE_TIMESTAMP:
      return {.type = source.has_timestamps ? Type::Timestamp : Type::Date, .length = std::min(decimals, 6)};
    case MYSQL_TYPE_NULL:
    case MYSQL_TYPE_JSON: return {.type = Type::String};
    default:
      if (column.charsetnr == kBinaryCharacterSet) return {.type = Type::Binary};
      return {.type = Type::String, .length = static_cast<int>(column.length / kBytesPerCharacter)};
  }
}

Layout::Layout(MYSQL_RES* result, const Source& source, bool text_lengths)
    : zone_(source.zone), zero_dates_(source.zero_dates) {
  std::vector<Field> fields;
  for (const MYSQL_FIELD& column : std::span(mysql_fetch_fields(result), mysql_num_fields(result))) {
    Field& field = fields.emplace_back(field_of(column, source));
    field.name = column.name;
    if (field.type == Type::String && !text_lengths) field.length = -1;
    types_.push_back(column.type);
  }
  schema_ = result_schema(std::move(fields));
}

void Layout::add_row(MYSQL_ROW row, const unsigned long* lengths, BatchBuilder& out) const {
  const std::span<const Field> fields = schema_.fields();
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (row[i] == nullptr) {
      out[i].add_null();
    } else if (is_temporal(fields[i].type)) {
      add_time({row[i], lengths[i]}, i, out[i]);
    } else if (types_[i] == MYSQL_TYPE_BIT && fields[i].type == Type::Boolean) {
      out[i].add_boolean(row[i][0] != 0 && row[i][0] != '0');
    } else {
      add_sql_text(out[i], {row[i], lengths[i]}, fields[i], zone_);
    }
  }
}

void Layout::add_time(std::string_view text, std::size_t index, ColumnBuilder& out) const {
  const Field& field = schema_[index];
  const bool is_zero = text == "0000" || text.starts_with("0000-00-00");
  if (is_zero && zero_dates_ == Source::ZeroDates::Null) return out.add_null();
  if (is_zero && zero_dates_ == Source::ZeroDates::YearOne) return add_sql_text(out, "0001-01-01", field, zone_);
  if (types_[index] == MYSQL_TYPE_YEAR) return add_sql_text(out, fmt::format("{}-01-01", text), field, zone_);
  add_sql_text(out, text, field, zone_);
}

Literals::Literals(MYSQL* connection, const Batch& rows, const Source& source)
    : connection_(connection), rows_(rows), printer_(rows, source, false) {}

void Literals::fill(std::span<const std::string> pieces, std::size_t row, Buffer& out) const {
  out.append(pieces[0]);
  for (std::size_t i = 1; i < pieces.size(); ++i) {
    out.push_back(' ');
    append(i - 1, row, out);
    out.push_back(' ');
    out.append(pieces[i]);
  }
}

void Literals::append(std::size_t index, std::size_t row, Buffer& out) const {
  const Column& column = rows_.columns()[index];
  if (column.is_null(row)) return out.append("NULL");
  const bool odd_number = column.type() == Type::Number && !std::isfinite(column.values<double>()[row]);
  if ((is_numeric(column.type()) && !odd_number) || column.type() == Type::Boolean)
    return printer_.print(index, row, out);
  out.append(column.type() == Type::Binary ? "X'" : "'");
  if (column.type() == Type::String || column.type() == Type::Binary) {
    const std::string_view text = column.text(row);
    char* room = out.room(2 * text.size() + 1);
    if (!text.empty()) {
      out.advance(column.type() == Type::Binary
                      ? mysql_hex_string(room, text.begin(), text.size())
                      : mysql_real_escape_string(connection_, room, text.begin(), text.size()));
    }
  } else {
    printer_.print(index, row, out);
  }
  out.push_back('\'');
}

}  // namespace samovar::db::mysql
