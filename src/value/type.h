#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string_view>

namespace samovar {

/// Kettle's types, with its numbering.
enum class Type : std::uint8_t {
  None = 0,
  Number = 1,
  String = 2,
  Date = 3,
  Boolean = 4,
  Integer = 5,
  BigNumber = 6,
  Binary = 8,
  Timestamp = 9,
  InternetAddress = 10,
};

std::string_view name_of(Type type);
/// Kettle's name in any case, or the number that old files hold. An empty name and "-" are None.
std::optional<Type> type_named(std::string_view name);

constexpr bool is_numeric(Type type) {
  return type == Type::Integer || type == Type::Number || type == Type::BigNumber;
}
constexpr bool is_temporal(Type type) { return type == Type::Date || type == Type::Timestamp; }

/// An instant. Nanoseconds alone would end in 2262, and Timestamps reach year 9999.
struct Timestamp {
  std::int64_t millis = 0;  ///< Since 1970 UTC, rounded down.
  std::int64_t nanos = 0;   ///< The rest, 0 to 999,999.
  auto operator<=>(const Timestamp&) const = default;
};

}  // namespace samovar
