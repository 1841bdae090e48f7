#include "db/postgres/copy_format.h"

#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>

#include "db/postgres/types.h"
#include "db/sql_value.h"
#include "value/calendar.h"
#include "value/powers_of_ten.h"

namespace samovar::db::postgres {
namespace {

using Form = CopyFormat::Form;
using Kind = TableColumn::Kind;
using Target = CopyFormat::Target;

std::optional<Form> number_form(Type type, const TableColumn& column) {
  const bool exact = type != Type::Number;
  switch (column.kind) {
    case Kind::Integer:
      return column.base_type == "smallint" ? Form::Int2 : column.base_type == "integer" ? Form::Int4 : Form::Int8;
    case Kind::Decimal: return Form::Numeric;
    case Kind::Float: return Form::Float4;
    case Kind::Double: return Form::Float8;
    case Kind::Char:
    case Kind::Text: return exact ? std::optional(Form::Printed) : std::nullopt;
    default: return std::nullopt;
  }
}

std::optional<Form> form_of(Type type, const TableColumn& column, bool untyped_strings) {
  if (is_numeric(type)) return number_form(type, column);
  if (is_temporal(type) && column.kind == Kind::Date) return Form::Date;
  if (is_temporal(type) && column.kind == Kind::Timestamp) return column.zoned ? Form::TimestampTz : Form::Timestamp;
  if (is_temporal(type) || type == Type::InternetAddress) return Form::Printed;
  if (type == Type::Boolean && column.kind == Kind::Boolean) return Form::Bool;
  if (type == Type::Binary && column.kind == Kind::Binary) return Form::Bytes;
  if (type != Type::String) return std::nullopt;
  if (column.kind == Kind::Char || column.kind == Kind::Text) return Form::Bytes;
  if (!untyped_strings) return std::nullopt;
  return column.base_type == "json" ? Form::Bytes : column.base_type == "jsonb" ? Form::Jsonb : Form::Printed;
}

template <class T>
void put(Buffer& out, T value) {
  out.append_raw(std::byteswap(value));
}

template <class T>
void put_sized(Buffer& out, T value) {
  char* at = out.extend(sizeof(std::int32_t) + sizeof value);
  const std::int32_t size = std::byteswap(std::int32_t{sizeof value});
  value = std::byteswap(value);
  std::memcpy(at, &size, sizeof size);
  std::memcpy(at + sizeof size, &value, sizeof value);
}

/// The number whose digits are `digits`, the last `scale` of them after the point.
bool put_numeric(Buffer& out, std::string_view digits, int scale) {
  constexpr int kMostDigits = 16'000;
  const bool negative = digits.starts_with('-');
  if (negative) digits.remove_prefix(1);
  if (std::abs(scale) > kMostDigits || digits.size() > kMostDigits) return false;
  const int padding = static_cast<int>(floor_mod(-scale, 4));  // Zeros that fill the last group of four.
  const int count = static_cast<int>(digits.size()), groups = (count + padding + 3) / 4;
  put(out, std::int32_t{8 + 2 * groups});
  for (const int word : {groups, groups - 1 - (scale + padding) / 4, negative ? 0x4000 : 0, std::max(scale, 0)}) {
    put(out, static_cast<std::int16_t>(word));
  }
  for (int first = count + padding - 4 * groups; first < count; first += 4) {
    int group = 0;
    for (int i = first; i < first + 4; ++i) group = group * 10 + (i >= 0 && i < count ? digits[i] - '0' : 0);
    put(out, static_cast<std::int16_t>(group));
  }
  return true;
}

bool put_numeric(Buffer& out, std::int64_t coefficient, int scale) {
  std::array<char, 24> digits;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  return put_numeric(out, {digits.begin(), std::to_chars(digits.begin(), digits.end(), coefficient).ptr}, scale);
}

/// The server takes a double's first 15 digits, and then rounds to the column's scale.
bool put_numeric(Buffer& out, double value, int scale) {
  if (!std::isfinite(value)) return false;
  if (scale >= 0 && scale < std::ssize(kExactPowersOfTen)) {
    const double scaled = value * kExactPowersOfTen[scale], whole = std::rint(scaled);
    if (std::abs(scaled) < 1e13 && std::abs(scaled - whole) < 0.49) {
      return put_numeric(out, static_cast<std::int64_t>(whole), scale);
    }
  }
  std::array<char, 32> text{};
  const char* end = std::to_chars(text.begin(), text.end(), value, std::chars_format::general, 15).ptr;
  const Decimal decimal = Decimal::parse({text.begin(), end}).value_or(Decimal());
  return put_numeric(out, decimal.small_coefficient().value_or(0), decimal.scale());
}

bool put_numeric(Buffer& out, const Decimal& value) {
  if (const auto small = value.small_coefficient()) return put_numeric(out, *small, value.scale());
  std::string digits = value.to_plain_string();
  std::erase(digits, '.');
  return put_numeric(out, digits, std::max(value.scale(), 0));
}

/// Doubles round half to even, and numerics half away from zero.
std::optional<std::int64_t> whole_at(const Column& column, std::size_t row) {
  if (column.type() == Type::Integer) return column.values<std::int64_t>()[row];
  if (column.type() == Type::BigNumber) return column.decimal(row).rescaled(0, Rounding::HalfUp).to_integer();
  const double whole = std::rint(column.values<double>()[row]);
  return std::abs(whole) < 9.2e18 ? std::optional(static_cast<std::int64_t>(whole)) : std::nullopt;
}

double double_at(const Column& column, std::size_t row) {
  if (column.type() == Type::Number) return column.values<double>()[row];
  if (column.type() == Type::Integer) return static_cast<double>(column.values<std::int64_t>()[row]);
  return column.decimal(row).to_double();
}

template <class T>
bool put_whole(Buffer& out, const Column& column, std::size_t row) {
  const std::optional<std::int64_t> value = whole_at(column, row);
  if (!value || !std::in_range<T>(*value)) return false;
  put_sized(out, static_cast<T>(*value));
  return true;
}

bool put_time(Buffer& out, Timestamp instant, const Target& target) {
  constexpr std::int64_t kFarOff = 1'000'000'000'000'000;
  if (instant.millis > kFarOff || instant.millis < -kFarOff / 10) return false;
  const std::int64_t clock = target.form == Form::TimestampTz ? instant.millis : target.zone.to_local(instant.millis);
  const std::int64_t millis = from_java_calendar(clock) - kEpochMillis;
  if (target.form == Form::Date) {
    put_sized(out, static_cast<std::int32_t>(day_number(millis)));
  } else {
    put_sized(out, millis * 1000 + (instant.nanos + 500) / 1000);
  }
  return true;
}

bool put_value(Buffer& out, const Column& column, std::size_t row, const Target& target) {
  switch (target.form) {
    case Form::Bytes:
    case Form::Jsonb: {
      const std::string_view bytes = column.text(row);
      put(out, static_cast<std::int32_t>(bytes.size() + (target.form == Form::Jsonb ? 1 : 0)));
      if (target.form == Form::Jsonb) out.push_back(1);
      out.append(bytes);
      return true;
    }
    case Form::Bool: put_sized(out, static_cast<std::int8_t>(column.values<bool>()[row])); return true;
    case Form::Int2: return put_whole<std::int16_t>(out, column, row);
    case Form::Int4: return put_whole<std::int32_t>(out, column, row);
    case Form::Int8: return put_whole<std::int64_t>(out, column, row);
    case Form::Float4: {
      const double wide = double_at(column, row);
      const auto narrow = static_cast<float>(wide);
      put_sized(out, std::bit_cast<std::uint32_t>(narrow));
      return std::isinf(narrow) == std::isinf(wide) && (narrow == 0) == (wide == 0);
    }
    case Form::Float8: put_sized(out, std::bit_cast<std::uint64_t>(double_at(column, row))); return true;
    case Form::Numeric:
      if (column.type() == Type::Number) return put_numeric(out, column.values<double>()[row], target.scale);
      if (column.type() == Type::Integer) return put_numeric(out, column.values<std::int64_t>()[row], 0);
      return put_numeric(out, column.decimal(row));
    default: return put_time(out, instant_at(column, row), target);
  }
}

/// Whether the text format, in which nothing is cast, stores the same as an INSERT.
bool prints_faithfully(const Column& column, const Target& target) {
  const bool whole = target.form == Form::Int2 || target.form == Form::Int4 || target.form == Form::Int8;
  if (column.type() == Type::Binary) return false;
  if (column.type() == Type::String) return !column.all_bytes().contains('\0');
  for (std::size_t row = 0; row < column.size(); ++row) {
    if (column.is_null(row)) continue;
    if (column.type() == Type::BigNumber && whole && column.decimal(row).scale() > 0) return false;
    if (column.type() != Type::Number || (!whole && target.form != Form::Numeric)) continue;
    const double value = column.values<double>()[row];
    std::array<char, 32> text{};
    const std::string_view printed(text.begin(), std::to_chars(text.begin(), text.end(), value).ptr);
    if (printed.size() > 15 || (whole && printed.find_first_of(".e") != std::string_view::npos)) return false;
  }
  return true;
}

}  // namespace

std::optional<CopyFormat> CopyFormat::of(const TableColumns& columns, const Schema& fields, const Source& source,
                                         bool untyped_strings) {
  CopyFormat format(source);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const std::optional<Form> form = form_of(fields[i].type, *columns[i], untyped_strings);
    if (!form) return std::nullopt;
    format.targets_.push_back({*form, columns[i]->scale, zone_of(fields[i], source)});
    format.binary_ = format.binary_ && *form != Form::Printed;
  }
  return format;
}

std::string_view CopyFormat::header() const {
  using namespace std::string_view_literals;
  return binary_ ? "PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0"sv : "";
}

std::string_view CopyFormat::trailer() const { return binary_ ? "\377\377" : ""; }

bool CopyFormat::encode(const Batch& rows, Buffer& out) const {
  const std::vector<Column>& columns = rows.columns();
  if (!binary_) {
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (!prints_faithfully(columns[i], targets_[i])) return false;
    }
    SqlPrinter(rows, source_, true).print_lines(out);
    return true;
  }
  std::size_t expected = 2 * rows.rows();
  for (const Column& column : columns) expected += column.all_bytes().size() + 12 * rows.rows();
  out.room(expected);
  for (std::size_t row = 0; row < rows.rows(); ++row) {
    put(out, static_cast<std::int16_t>(columns.size()));
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (columns[i].is_null(row)) {
        put(out, std::int32_t{-1});
      } else if (!put_value(out, columns[i], row, targets_[i])) {
        return false;
      }
    }
  }
  return true;
}

}  // namespace samovar::db::postgres
