#include "steps/keyed/java_hash.h"

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <ranges>
#include <vector>

#include "base/ascii.h"
#include "value/compare.h"
#include "value/text.h"

namespace samovar::keyed {
namespace {

constexpr std::uint32_t kMultiplier = 31;

std::uint32_t of_long(std::uint64_t bits) { return static_cast<std::uint32_t>(bits ^ (bits >> 32U)); }

std::uint32_t of_null(Type type) {
  switch (type) {
    case Type::Boolean: return 1;
    case Type::Date: return 2;
    case Type::Number: return 4;
    case Type::String: return 8;
    case Type::Integer: return 16;
    case Type::BigNumber: return 32;
    case Type::Binary: return 64;
    case Type::Timestamp: return 128;
    case Type::InternetAddress: return 256;
    case Type::None: break;
  }
  return 0;
}

std::uint32_t of_text(std::string_view text) {
  std::uint32_t hash = 0;
  if (text::is_ascii(text)) {
    for (const char unit : text) hash = kMultiplier * hash + static_cast<std::uint32_t>(unit);
  } else {
    for (const char16_t unit : text::to_utf16(text)) hash = kMultiplier * hash + unit;
  }
  return hash;
}

std::uint32_t of_decimal(const Decimal& number) {
  // The coefficient in base 2^32, least significant word first.
  std::vector<std::uint32_t> words;
  for (const char digit : (number * Decimal(1, -number.scale())).to_plain_string()) {
    if (!ascii::is_digit(digit)) continue;
    auto carry = static_cast<std::uint64_t>(digit - '0');
    for (std::uint32_t& word : words) {
      carry += std::uint64_t{word} * 10;
      word = static_cast<std::uint32_t>(carry);
      carry >>= 32U;
    }
    if (carry != 0) words.push_back(static_cast<std::uint32_t>(carry));
  }
  std::uint32_t hash = 0;
  for (const std::uint32_t word : words | std::views::reverse) hash = kMultiplier * hash + word;
  return kMultiplier * hash * static_cast<std::uint32_t>(number.sign()) + static_cast<std::uint32_t>(number.scale());
}

std::uint32_t signed_byte(char byte) { return static_cast<std::uint32_t>(static_cast<std::int8_t>(byte)); }

std::uint32_t of_bytes(std::string_view bytes) {
  std::uint32_t hash = 1;
  for (const char byte : bytes) hash = kMultiplier * hash + signed_byte(byte);
  return hash;
}

std::uint32_t of_address(std::string_view bytes) {
  const bool is_version_4 = bytes.size() == 4;
  std::uint32_t hash = 0, word = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    word = (word << 8U) + (is_version_4 ? static_cast<std::uint8_t>(bytes[i]) : signed_byte(bytes[i]));
    if (i % 4 == 3) hash += word;
  }
  return hash;
}

std::uint32_t hash_of(const Column& column, Row row) {
  constexpr std::uint32_t kTrue = 1231, kFalse = 1237;
  if (counts_as_null(column, row)) return of_null(column.type());
  switch (column.type()) {
    case Type::Boolean: return column.values<bool>()[row] ? kTrue : kFalse;
    case Type::Integer:
    case Type::Date: return of_long(column.values<std::uint64_t>()[row]);
    case Type::Timestamp: return of_long(static_cast<std::uint64_t>(column.values<Timestamp>()[row].millis));
    case Type::Number: {
      const double number = column.values<double>()[row];
      return of_long(
          std::bit_cast<std::uint64_t>(std::isnan(number) ? std::numeric_limits<double>::quiet_NaN() : number));
    }
    case Type::String: return of_text(column.text(row));
    case Type::BigNumber: return of_decimal(column.decimal(row));
    case Type::Binary: return of_bytes(column.text(row));
    case Type::InternetAddress: return of_address(column.text(row));
    case Type::None: break;
  }
  return 0;
}

}  // namespace

Column java_hashes(const Batch& in, std::span<const std::size_t> fields) {
  ColumnBuilder hashes(Type::Integer, in.rows());
  for (Row row = 0; row < in.rows(); ++row) {
    std::uint32_t hash = 0;
    for (const std::size_t field : fields) hash ^= hash_of(in.column(field), row);
    hashes.add_integer(static_cast<std::int32_t>(hash));
  }
  return hashes.finish();
}

}  // namespace samovar::keyed
