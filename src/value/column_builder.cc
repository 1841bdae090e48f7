#include <cstring>
#include <utility>

#include "value/column.h"

namespace samovar {

ColumnBuilder::ColumnBuilder(Type type, std::size_t expected_rows, std::size_t expected_bytes) : type_(type) {
  if (const std::size_t width = width_of(type)) {
    storage_.data.room(expected_rows * width);
  } else {
    storage_.data.room(expected_bytes);
    storage_.offsets.room((expected_rows + 1) * sizeof(std::uint32_t));
    storage_.offsets.append_raw(std::uint32_t{0});
  }
}

void ColumnBuilder::extend_validity(std::size_t rows) {
  Buffer& bits = storage_.validity;
  if (const std::size_t needed = (rows + 7) / 8; needed > bits.size()) {
    const std::size_t added = needed - bits.size();
    std::memset(bits.extend(added), 0xff, added);
  }
}

void ColumnBuilder::mark_null(std::size_t row) {
  extend_validity(row + 1);
  storage_.validity.data()[row / 8] &= static_cast<char>(~(1 << (row % 8)));
}

void ColumnBuilder::add_null() {
  mark_null(size_);
  if (const std::size_t width = width_of(type_)) {
    std::memset(storage_.data.extend(width), 0, width);
    ++size_;
  } else {
    end_text();
  }
}

void ColumnBuilder::add(const Value& value) {
  SAMOVAR_ASSERT(value.is_null() || value.type() == type_);
  switch (value.type()) {
    case Type::None: return add_null();
    case Type::Integer: return add_integer(value.integer());
    case Type::Date: return add_date(value.date());
    case Type::Number: return add_number(value.number());
    case Type::Boolean: return add_boolean(value.boolean());
    case Type::Timestamp: return add_timestamp(value.timestamp());
    case Type::BigNumber: return add_decimal(value.big_number());
    case Type::String:
    case Type::Binary:
    case Type::InternetAddress: return add_text(value.text());
  }
}

void ColumnBuilder::add_from(const Column& column, std::size_t row) {
  if (column.is_null(row)) return add_null();
  SAMOVAR_ASSERT(column.type() == type_);
  if (width_of(type_) == 0) return add_text(column.text(row));
  if (width_of(type_) == 8) return add_fixed(column.values<std::int64_t>()[row]);
  storage_.data.append(column.bytes(row));
  ++size_;
}

void Column::refuse_if_too_long(std::size_t bytes) {
  if (bytes > std::numeric_limits<std::int32_t>::max()) {
    throw Error("one batch holds more than 2 GiB of a field's values; lower SAMOVAR_BATCH_ROWS");
  }
}

Column ColumnBuilder::finish() {
  if (width_of(type_) == 0) Column::refuse_if_too_long(storage_.data.size());
  if (!storage_.validity.empty()) extend_validity(size_);
  storage_.data.shrink();
  storage_.offsets.shrink();
  Column column(type_, size_, std::move(storage_));
  *this = ColumnBuilder(type_);
  return column;
}

}  // namespace samovar
