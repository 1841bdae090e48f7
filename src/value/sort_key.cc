#include "value/sort_key.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>
#include <utility>

#include "value/collation.h"
#include "value/compare.h"
#include "value/text.h"

namespace samovar {
namespace {

// Every value starts with a byte above kNull.
constexpr char kNull = 0;
constexpr char kEndOfText = 1;

void invert(Buffer& out, std::size_t from) {
  for (char& byte : std::span(out.data(), out.size()).subspan(from)) byte = static_cast<char>(~byte);
}

/// The sign and the number of bytes that matter, then those bytes. Short keys let a sort see more of them at once.
void append_integer(std::int64_t value, Buffer& out) {
  const auto bits = static_cast<std::uint64_t>(value);
  const int size = (std::bit_width(value < 0 ? ~bits : bits) + 7) / 8;
  const std::uint64_t leading = std::byteswap(std::rotr(bits, 8 * size));
  char* bytes = out.room(1 + sizeof leading);
  bytes[0] = static_cast<char>(value < 0 ? 0x7f - size : 0x80 + size);
  std::memcpy(bytes + 1, &leading, sizeof leading);
  out.advance(1 + size);
}

/// The sign, the place of the point, and the digits.
void append_decimal(const Decimal& value, Buffer& out) {
  append_integer(value.sign(), out);
  if (value.sign() == 0) return;
  const auto coefficient = value.small_coefficient();
  std::string digits = coefficient ? std::to_string(*coefficient) : value.to_plain_string();
  std::erase_if(digits, [](char c) { return c == '-' || c == '.'; });
  digits.erase(0, digits.find_first_not_of('0'));
  const std::size_t start = out.size();
  append_integer(std::ssize(digits) - (coefficient ? value.scale() : std::max(value.scale(), 0)), out);
  out.append(std::string_view(digits).substr(0, digits.find_last_not_of('0') + 1));
  out.push_back(kEndOfText);
  if (value.sign() < 0) invert(out, start);
}

void append_text(std::string_view text, const Field& field, Buffer& out) {
  if (field.collator_strength >= 0) {
    out.push_back(kNull + 1);
    return append_collation_key(text, field.collator_strength, out);
  }
  if (field.ignore_case) {
    thread_local Buffer folded;
    folded.clear();
    fold_text(text, {.ignore_case = true}, folded);
    text = folded.view();
  }
  // UTF-8 has no byte above 0xf4, so adding two frees the least bytes for NULL and for the end of the text.
  char* bytes = out.extend(text.size() + 1);
  for (const char byte : text) *bytes++ = static_cast<char>(in_utf16_order(byte) + 2);
  *bytes = kEndOfText;
}

void append_value(const Column& column, std::size_t row, const Field& field, Equality equality, Buffer& out) {
  if (column.is_null(row)) return out.push_back(kNull);
  switch (column.type()) {
    case Type::Integer:
    case Type::Date: return append_integer(column.values<std::int64_t>()[row], out);
    case Type::Number: return append_integer(rank_of(column.values<double>()[row]), out);
    case Type::Boolean: return append_integer(column.values<bool>()[row] ? 1 : 0, out);
    case Type::Timestamp:
      append_integer(column.values<Timestamp>()[row].millis, out);
      return append_integer(column.values<Timestamp>()[row].nanos, out);
    case Type::BigNumber: return append_decimal(column.decimal(row), out);
    case Type::String:
      if (equality == Equality::Kettle && counts_as_null(column, row)) return out.push_back(kNull);
      if (equality == Equality::Exact || field.trim == Trim::None) return append_text(column.text(row), field, out);
      return append_text(text::trimmed(column.text(row), field.trim), field, out);
    case Type::None:
    case Type::Binary:
    case Type::InternetAddress:
      append_integer(std::ssize(column.text(row)), out);
      // Java's bytes are signed.
      for (const char byte : column.text(row))
        out.push_back(column.type() == Type::Binary ? static_cast<char>(byte ^ 0x80) : byte);
  }
}

Column encode(std::span<const Field> fields, std::span<const Column> columns, std::size_t rows, Equality equality) {
  std::size_t expected_bytes = 0;
  for (const Column& column : columns) expected_bytes += column.all_bytes().size() + 2 * rows;
  ColumnBuilder keys(Type::Binary, rows, expected_bytes);
  Buffer& out = keys.text_buffer();
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const std::size_t start = out.size();
      append_value(columns[i], row, fields[i], equality, out);
      if (fields[i].descending) invert(out, start);
    }
    keys.end_text();
  }
  return keys.finish();
}

}  // namespace

KeyFields::KeyFields(const Schema& schema, Equality equality)
    : fields_(schema), indexes_(schema.size()), equality_(equality) {
  std::ranges::iota(indexes_, 0);
}

KeyFields::KeyFields(const Schema& schema, std::vector<std::size_t> indexes, Equality equality)
    : fields_(schema.select(indexes)), indexes_(std::move(indexes)), equality_(equality) {}

std::vector<Column> KeyFields::columns(const Batch& batch) const {
  std::vector<Column> columns;
  columns.reserve(indexes_.size());
  for (const std::size_t index : indexes_) columns.push_back(batch.column(index));
  return columns;
}

Column KeyFields::sort_keys(std::span<const Column> columns, std::size_t rows) const {
  return encode(fields_.fields(), columns, rows, equality_);
}

Keys KeyFields::hash_keys(std::vector<Column> columns, std::size_t rows) const {
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (compares_loosely(fields_[i])) columns[i] = encode({&fields_[i], 1}, {&columns[i], 1}, rows, equality_);
  }
  return {columns, rows, equality_};
}

Field with_plain_order(Field field) {
  field.ignore_case = field.descending = false;
  field.collator_strength = -1;
  return field;
}

Column ordinal_sort_keys(const Column& integers, const Column* rest) {
  ColumnBuilder keys(Type::Binary, integers.size());
  for (std::size_t row = 0; row < integers.size(); ++row) {
    append_integer(integers.values<std::int64_t>()[row], keys.text_buffer());
    keys.add_text(rest != nullptr ? rest->text(row) : std::string_view());
  }
  return keys.finish();
}

}  // namespace samovar
