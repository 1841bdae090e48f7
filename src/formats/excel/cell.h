#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace samovar::excel {

/// The size of an .xlsx sheet, which is the largest.
constexpr std::uint32_t kMaxRows = 1'048'576, kMaxColumns = 16'384;

/// A cell's place, counted from 0.
struct Address {
  std::uint32_t row = 0, column = 0;

  /// "B7" or "$B$7", in any case.
  static std::optional<Address> parse(std::string_view text);
  std::string to_string() const;
  auto operator<=>(const Address&) const = default;
};

/// "A" for column 0.
std::string column_letters(std::uint32_t column);

/// What a cell holds. When read, a formula's cell holds its stored result.
struct Cell {
  enum class Kind : std::uint8_t {
    Empty,
    Number,
    Date,  ///< Read only: `number` is the wall-clock time in milliseconds since 1970. Dates are written as serials.
    Text,
    Boolean,
    Error,    ///< Such as #DIV/0!.
    Formula,  ///< A formula with no stored result. When written, `text` is the formula without its "=".
  };

  Kind kind = Kind::Empty;
  double number = 0;
  std::string_view text;

  static Cell of_number(double value) { return {Kind::Number, value, {}}; }
  static Cell of_date(std::int64_t wall_millis) { return {Kind::Date, static_cast<double>(wall_millis), {}}; }
  static Cell of_text(std::string_view value) { return {Kind::Text, 0, value}; }
  static Cell of_boolean(bool value) { return {Kind::Boolean, value ? 1.0 : 0.0, {}}; }

  bool is_blank() const { return kind == Kind::Empty || (kind == Kind::Text && text.empty()); }
};

}  // namespace samovar::excel
