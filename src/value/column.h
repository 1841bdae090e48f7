#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "base/buffer.h"
#include "base/error.h"
#include "value/value.h"

namespace samovar {

/// A row's index in a column or batch.
using Row = std::uint32_t;
using Rows = std::vector<Row>;
/// In a list of rows to take: a row of NULLs.
constexpr Row kNoRow = std::numeric_limits<Row>::max();

/// The bytes of one value, or 0 for the types whose values vary in size.
constexpr std::size_t width_of(Type type) {
  if (type == Type::Integer || type == Type::Number || type == Type::Date) return 8;
  if (type == Type::Timestamp) return sizeof(Timestamp);
  return type == Type::Boolean ? 1 : 0;
}

/// Values of one type in Arrow's memory layout: a validity bitmap, then fixed-width values, or 32-bit offsets and
/// bytes. It is immutable, and copies and slices share memory. A NULL's slot holds zero or no bytes.
class Column {
 public:
  Column() = default;
  static Column nulls(Type type, std::size_t size);
  /// `value`, which is NULL or of that type, in every row.
  static Column repeat(Type type, const Value& value, std::size_t size);
  /// One or more columns of one type, end to end.
  static Column concat(std::span<const Column> parts);

  /// A row of one of several columns.
  struct Pick {
    std::uint32_t part;
    Row row;
  };
  /// Rows from any of `parts`, which are of one type, in the order of `picks`.
  static Column gather(std::span<const Column> parts, std::span<const Pick> picks);

  Type type() const { return type_; }
  std::size_t size() const { return size_; }
  std::size_t memory_bytes() const;

  /// False promises that no row is NULL. An empty String is not NULL here, though most of Kettle takes it so.
  bool may_have_nulls() const { return validity_ != nullptr; }
  /// True promises that every row is NULL, as in a field that nothing uses. Such a column costs nothing to move.
  bool is_blank() const { return !storage_ && !notes_; }
  bool is_null(std::size_t row) const {
    const std::size_t bit = first_bit_ + row;
    return validity_ != nullptr && ((validity_[bit / 8] >> (bit % 8)) & 1) == 0;
  }

  /// int64_t for Integer and Date (milliseconds since 1970 UTC), double, bool or Timestamp.
  template <class T>
  std::span<const T> values() const {
    SAMOVAR_ASSERT(sizeof(T) == width_of(type_));
    return {reinterpret_cast<const T*>(data_), size_};
  }
  /// A String in UTF-8, a Binary, or an Internet Address's 4 or 16 bytes.
  std::string_view text(std::size_t row) const { return {data_ + offsets_[row], offsets_[row + 1] - offsets_[row]}; }
  Decimal decimal(std::size_t row) const { return Decimal::decode(text(row)); }
  /// The stored bytes of a value of any type.
  std::string_view bytes(std::size_t row) const {
    return offsets_ != nullptr ? text(row) : std::string_view(data_ + row * width_of(type_), width_of(type_));
  }
  /// The bytes of all values, end to end.
  std::string_view all_bytes() const;
  Value at(std::size_t row) const;

  Column slice(std::size_t first, std::size_t size) const;
  Column take(std::span<const Row> rows) const;

  /// A reader may attach a String column of notes, which follows the rows through take, slice, concat and spill.
  /// Beside a value, a note is its spelling in the source (lazy conversion). Beside a NULL, it says why the cell
  /// could not be read, and Batch::column() raises that when a step first needs the field.
  Column with_notes(Column notes) const;
  Column without_notes() const;
  const Column* notes() const { return notes_.get(); }
  /// The first row that could not be read, or kNoRow.
  Row first_unreadable() const { return first_unreadable_; }
  bool is_unreadable(std::size_t row) const { return notes_ && is_null(row) && !notes_->is_null(row); }

  /// The form in which columns spill. decode() consumes what it reads.
  void encode(Buffer& out) const;
  static Column decode(std::string_view& bytes);

 private:
  friend class ColumnBuilder;
  struct Storage {
    Buffer validity, offsets, data;
  };
  Column(Type type, std::size_t size, Storage storage);
  template <class Locate>
  static Column collect(Type type, std::size_t size, bool nulls, const Locate& locate);
  static void refuse_if_too_long(std::size_t bytes);

  const char* data_ = nullptr;
  const std::uint32_t* offsets_ = nullptr;
  const std::uint8_t* validity_ = nullptr;
  std::size_t size_ = 0, first_bit_ = 0;
  Row first_unreadable_ = kNoRow;
  Type type_ = Type::None;
  std::shared_ptr<const Storage> storage_;
  std::shared_ptr<const Column> notes_;
};

/// Makes a Column, a value at a time. The caller picks the add function that suits the type.
class ColumnBuilder {
 public:
  explicit ColumnBuilder(Type type, std::size_t expected_rows = 0, std::size_t expected_bytes = 0);

  Type type() const { return type_; }
  std::size_t size() const { return size_; }
  std::size_t memory_bytes() const { return storage_.data.size() + storage_.offsets.size(); }

  void add_null();
  void add_integer(std::int64_t value) { add_fixed(value); }
  void add_date(std::int64_t millis) { add_fixed(millis); }
  void add_number(double value) { add_fixed(value); }
  void add_boolean(bool value) { add_fixed(value); }
  void add_timestamp(Timestamp value) { add_fixed(value); }
  void add_text(std::string_view value) {
    storage_.data.append(value);
    end_text();
  }
  void add_decimal(const Decimal& value) {
    value.encode(storage_.data);
    end_text();
  }
  /// NULL, or a value of the column's type.
  void add(const Value& value);
  /// A row of a column of the same type, without its note.
  void add_from(const Column& column, std::size_t row);

  /// To write a text in place, append its bytes here and call end_text().
  Buffer& text_buffer() { return storage_.data; }
  void end_text() {
    storage_.offsets.append_raw(static_cast<std::uint32_t>(storage_.data.size()));
    ++size_;
  }

  /// The column. The builder starts again, empty.
  Column finish();

 private:
  friend class Column;
  template <class T>
  void add_fixed(const T& value) {
    storage_.data.append_raw(value);
    ++size_;
  }
  void mark_null(std::size_t row);
  void extend_validity(std::size_t rows);

  Type type_;
  std::size_t size_ = 0;
  Column::Storage storage_;
};

}  // namespace samovar
