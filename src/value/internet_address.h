#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "value/decimal.h"

/// An Internet Address is held as its 4 or 16 bytes.
namespace samovar::internet_address {

/// IPv4 or IPv6 notation. Host names are not looked up.
std::optional<std::string> parse(std::string_view text);
/// As Java writes it: IPv6 in eight groups.
std::string print(std::string_view bytes);

std::string from_integer(std::int64_t number);
Decimal to_decimal(std::string_view bytes);

}  // namespace samovar::internet_address
