#pragma once

#include <optional>
#include <string_view>

#include "value/time_zone.h"
#include "value/type.h"

namespace samovar {

/// Reads yyyy-M-d H:m:s with up to nine decimals, like Java's Timestamp.valueOf. Unlike it, this refuses a date or
/// time that does not exist.
std::optional<Timestamp> parse_sql_timestamp(std::string_view text, const TimeZone& zone);

}  // namespace samovar
