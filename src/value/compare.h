#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "value/column.h"
#include "value/settings.h"

/// Kettle's order: NULL equals NULL and is less than any value, NaN is the greatest Number, and -0 is less than 0.
/// Comparisons give -1, 0 or 1.
namespace samovar {

/// Whether an empty value of this type tests, sorts and groups as NULL.
inline bool empty_is_null(Type type) {
  return type == Type::String && !value_settings().empty_string_differs_from_null;
}
inline bool counts_as_null(const Column& column, std::size_t row) {
  return column.is_null(row) || (empty_is_null(column.type()) && column.text(row).empty());
}
bool counts_as_null(const Value& value);

/// How Strings compare.
struct TextRules {
  bool ignore_case = false;
  bool trim = false;  ///< Spaces and control characters at either end do not count.
};

/// UTF-8 texts in the order of their UTF-16 code units, as Java has it.
int compare_text(std::string_view a, std::string_view b, TextRules rules = {});
/// Appends the text that compares under no rules as `text` does under `rules`.
void fold_text(std::string_view text, TextRules rules, Buffer& out);
/// The byte that stands for a byte of UTF-8 where bytewise order must be that of UTF-16, in which U+E000 to U+FFFF
/// follow the higher planes.
constexpr unsigned char in_utf16_order(char byte) {
  const auto value = static_cast<unsigned char>(byte);
  return value == 0xee || value == 0xef ? static_cast<unsigned char>(value + 7) : value;
}

/// A Number's place in the order, as an integer. All NaNs have the same one.
std::int64_t rank_of(double number);

/// The type in which Kettle compares a value of type `a` with one of type `b`. Convert both sides to it first.
constexpr Type comparison_type(Type a, Type b) {
  return a == Type::None || (a == Type::Integer && b == Type::Number) ? b : a;
}

/// Values of one type, or NULL.
int compare(const Value& a, const Value& b, TextRules rules = {});

/// Compares rows of two columns of one type, either of which may instead be of type None.
class Comparer {
 public:
  Comparer(Column a, Column b, TextRules rules = {});

  int operator()(std::size_t row_of_a, std::size_t row_of_b) const { return kernel_->one(*this, row_of_a, row_of_b); }
  /// Each row with the same row of the other column. A column of one row stands for that value in every row.
  void compare_all(std::span<std::int8_t> out) const { kernel_->all(*this, out); }
  /// Sets `differs[i]` to 1 where `rows_of_a[i]` and `rows_of_b[i]` are unequal, and leaves it otherwise. A pair
  /// with kNoRow is skipped.
  void mark_differences(std::span<const Row> rows_of_a, std::span<const Row> rows_of_b,
                        std::span<std::uint8_t> differs) const {
    kernel_->mark(*this, rows_of_a, rows_of_b, differs);
  }

 private:
  struct Kernel {
    int (*one)(const Comparer&, std::size_t, std::size_t);
    void (*all)(const Comparer&, std::span<std::int8_t>);
    void (*mark)(const Comparer&, std::span<const Row>, std::span<const Row>, std::span<std::uint8_t>);
  };
  template <class Order>
  static const Kernel* kernel_for();

  Column a_, b_;
  TextRules rules_;
  const Kernel* kernel_;
};

}  // namespace samovar
