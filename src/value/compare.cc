#include "value/compare.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include "base/ascii.h"

namespace samovar {
namespace {

template <class T>
int order(const T& a, const T& b) {
  const auto result = a <=> b;
  return static_cast<int>(result > 0) - static_cast<int>(result < 0);
}

int compare_utf16(std::string_view a, std::string_view b) {
  const auto [in_a, in_b] = std::ranges::mismatch(a, b);
  if (in_a == a.end() || in_b == b.end()) return order(a.size(), b.size());
  return order(in_utf16_order(*in_a), in_utf16_order(*in_b));
}

/// The shorter one first, then by bytes taken as `Byte`.
template <class Byte>
int compare_bytes(std::string_view a, std::string_view b) {
  if (a.size() != b.size()) return order(a.size(), b.size());
  const auto [in_a, in_b] = std::ranges::mismatch(a, b);
  return in_a == a.end() ? 0 : order(static_cast<Byte>(*in_a), static_cast<Byte>(*in_b));
}

std::string_view without_blank_ends(std::string_view text) {
  const auto blank = [](char c) { return static_cast<unsigned char>(c) <= ' '; };
  while (!text.empty() && blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && blank(text.back())) text.remove_suffix(1);
  return text;
}

// An Order reads a column, and says how two of its values that are not NULL compare.

template <class T>
struct FixedOrder {
  const Column& column;
  const T* values = column.values<T>().data();
  bool is_null(std::size_t row) const { return column.is_null(row); }
  T operator[](std::size_t row) const { return values[row]; }
  static int compare(T a, T b, TextRules) {
    if constexpr (std::is_same_v<T, double>) {
      return order(rank_of(a), rank_of(b));
    } else {
      return order(a, b);
    }
  }
};

struct TextOrder {
  const Column& column;
  bool empty_too = empty_is_null(Type::String);
  bool is_null(std::size_t row) const { return empty_too ? column.text(row).empty() : column.is_null(row); }
  std::string_view operator[](std::size_t row) const { return column.text(row); }
  static int compare(std::string_view a, std::string_view b, TextRules rules) {
    return a == b ? 0 : compare_text(a, b, rules);
  }
};

template <class Byte>
struct BytesOrder {
  const Column& column;
  bool is_null(std::size_t row) const { return column.is_null(row); }
  std::string_view operator[](std::size_t row) const { return column.text(row); }
  static int compare(std::string_view a, std::string_view b, TextRules) { return compare_bytes<Byte>(a, b); }
};

struct DecimalOrder : BytesOrder<char> {
  static int compare(std::string_view a, std::string_view b, TextRules) {
    return a == b ? 0 : order(Decimal::decode(a), Decimal::decode(b));
  }
};

template <class Order>
int compare_rows(const Order& a, std::size_t i, const Order& b, std::size_t j, TextRules rules) {
  const bool no_a = a.is_null(i), no_b = b.is_null(j);
  return no_a || no_b ? static_cast<int>(no_b) - static_cast<int>(no_a) : Order::compare(a[i], b[j], rules);
}

}  // namespace

bool counts_as_null(const Value& value) {
  return value.is_null() || (empty_is_null(value.type()) && value.text().empty());
}

void fold_text(std::string_view text, TextRules rules, Buffer& out) {
  if (rules.trim) text = without_blank_ends(text);
  if (!rules.ignore_case) return out.append(text);
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  // No letter's other case is more than twice as long.
  auto* folded = reinterpret_cast<std::uint8_t*>(out.room(2 * text.size()));
  std::size_t size = 0;
  for (std::size_t i = 0; i < text.size();) {
    const std::size_t start = i;
    UChar32 letter = 0;
    U8_NEXT(bytes, i, text.size(), letter);
    if (letter < 0 || letter > 0xffff) {  // Java 8 folds code units, so never a surrogate pair.
      for (std::size_t k = start; k < i; ++k) folded[size++] = bytes[k];
    } else {
      letter = letter < 0x80 ? ascii::lower(static_cast<char>(letter)) : u_tolower(u_toupper(letter));
      U8_APPEND_UNSAFE(folded, size, letter);
    }
  }
  out.advance(size);
}

int compare_text(std::string_view a, std::string_view b, TextRules rules) {
  if (!rules.ignore_case) {
    return rules.trim ? compare_utf16(without_blank_ends(a), without_blank_ends(b)) : compare_utf16(a, b);
  }
  thread_local Buffer folded;
  folded.clear();
  fold_text(a, rules, folded);
  const std::size_t middle = folded.size();
  fold_text(b, rules, folded);
  return compare_utf16(folded.view().substr(0, middle), folded.view().substr(middle));
}

std::int64_t rank_of(double number) {
  constexpr std::int64_t kGreatest = std::numeric_limits<std::int64_t>::max();
  if (std::isnan(number)) return kGreatest;
  const auto bits = std::bit_cast<std::int64_t>(number);
  return bits < 0 ? bits ^ kGreatest : bits;
}

int compare(const Value& a, const Value& b, TextRules rules) {
  if (counts_as_null(a) || counts_as_null(b)) return order(!counts_as_null(a), !counts_as_null(b));
  SAMOVAR_ASSERT(a.type() == b.type());
  switch (a.type()) {
    case Type::None: return 0;
    case Type::Integer: return order(a.integer(), b.integer());
    case Type::Date: return order(a.date(), b.date());
    case Type::Number: return order(rank_of(a.number()), rank_of(b.number()));
    case Type::Boolean: return order(a.boolean(), b.boolean());
    case Type::Timestamp: return order(a.timestamp(), b.timestamp());
    case Type::BigNumber: return order(a.big_number(), b.big_number());
    case Type::String: return compare_text(a.text(), b.text(), rules);
    case Type::Binary: return compare_bytes<std::int8_t>(a.text(), b.text());
    case Type::InternetAddress: return compare_bytes<std::uint8_t>(a.text(), b.text());
  }
  std::unreachable();
}

template <class Order>
const Comparer::Kernel* Comparer::kernel_for() {
  static constexpr Kernel kKernel{
      .one = [](const Comparer& self, std::size_t i,
                std::size_t j) { return compare_rows(Order{self.a_}, i, Order{self.b_}, j, self.rules_); },
      .all =
          [](const Comparer& self, std::span<std::int8_t> out) {
            const Order a{self.a_}, b{self.b_};
            const std::size_t a_stride = self.a_.size() == 1 ? 0 : 1, b_stride = self.b_.size() == 1 ? 0 : 1;
            for (std::size_t i = 0; i < out.size(); ++i)
              out[i] = static_cast<std::int8_t>(compare_rows(a, i * a_stride, b, i * b_stride, self.rules_));
          },
      .mark =
          [](const Comparer& self, std::span<const Row> in_a, std::span<const Row> in_b,
             std::span<std::uint8_t> differs) {
            const Order a{self.a_}, b{self.b_};
            for (std::size_t i = 0; i < differs.size(); ++i) {
              if (in_a[i] != kNoRow && in_b[i] != kNoRow && compare_rows(a, in_a[i], b, in_b[i], self.rules_) != 0)
                differs[i] = 1;
            }
          },
  };
  return &kKernel;
}

Comparer::Comparer(Column a, Column b, TextRules rules) : a_(std::move(a)), b_(std::move(b)), rules_(rules) {
  if (a_.type() == Type::None) a_ = Column::nulls(b_.type(), a_.size());
  if (b_.type() == Type::None) b_ = Column::nulls(a_.type(), b_.size());
  SAMOVAR_ASSERT(a_.type() == b_.type());
  switch (a_.type()) {
    case Type::Integer:
    case Type::Date: kernel_ = kernel_for<FixedOrder<std::int64_t>>(); break;
    case Type::Number: kernel_ = kernel_for<FixedOrder<double>>(); break;
    case Type::Boolean: kernel_ = kernel_for<FixedOrder<bool>>(); break;
    case Type::Timestamp: kernel_ = kernel_for<FixedOrder<Timestamp>>(); break;
    case Type::BigNumber: kernel_ = kernel_for<DecimalOrder>(); break;
    case Type::String: kernel_ = kernel_for<TextOrder>(); break;
    case Type::Binary: kernel_ = kernel_for<BytesOrder<std::int8_t>>(); break;
    case Type::None:
    case Type::InternetAddress: kernel_ = kernel_for<BytesOrder<std::uint8_t>>(); break;
  }
}

}  // namespace samovar
