#include "value/internet_address.h"

#include <arpa/inet.h>

#include <array>
#include <limits>

#include <fmt/format.h>

namespace samovar::internet_address {
namespace {

constexpr std::size_t kV4Bytes = 4, kV6Bytes = 16;

}  // namespace

std::optional<std::string> parse(std::string_view text) {
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  const bool v6 = text.contains(':');
  std::string bytes(v6 ? kV6Bytes : kV4Bytes, '\0');
  if (inet_pton(v6 ? AF_INET6 : AF_INET, std::string(text).c_str(), bytes.data()) != 1) return std::nullopt;
  const std::string mapped_v4 = std::string(10, '\0') + "\xff\xff";
  return bytes.starts_with(mapped_v4) ? bytes.substr(mapped_v4.size()) : bytes;
}

std::string print(std::string_view bytes) {
  const auto byte = [&](std::size_t index) { return static_cast<unsigned char>(bytes[index]); };
  if (bytes.size() == kV4Bytes) return fmt::format("{}.{}.{}.{}", byte(0), byte(1), byte(2), byte(3));
  std::string text;
  for (std::size_t i = 0; i + 1 < bytes.size(); i += 2)
    text += fmt::format("{}{:x}", i == 0 ? "" : ":", byte(i) * 256 + byte(i + 1));
  return text;
}

std::string from_integer(std::int64_t number) {
  std::string bytes(number > std::numeric_limits<std::uint32_t>::max() ? kV6Bytes : kV4Bytes, '\0');
  for (auto byte = bytes.rbegin(); byte != bytes.rend(); ++byte, number >>= 8) *byte = static_cast<char>(number);
  return bytes;
}

Decimal to_decimal(std::string_view bytes) {
  Decimal number;
  for (const char byte : bytes) number = number * Decimal(256) + Decimal(static_cast<unsigned char>(byte));
  return number;
}

}  // namespace samovar::internet_address
