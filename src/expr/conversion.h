#pragma once

#include <cstdint>
#include <string_view>

#include "expr/expression.h"

namespace samovar::expr {

/// By the operand's mask and symbols, as Kettle's convertData. To String it is also trimmed and padded by them.
Expr converted(const Operand& operand, Type to);
/// By Kettle's default masks.
Expr converted(const Expr& value, Type to);

/// Java's toString(): 7, 7.0, true, Mon Jan 15 00:00:00 UTC 2024.
Expr java_text(const Expr& value);
/// The text on which conditions match: numbers as Java prints them and dates in the default mask.
Expr plain_text(const Operand& operand);

/// SimpleDateFormat in the default locale and zone. Parsing is an Error if the text does not fit.
void format_date(std::int64_t millis, std::string_view mask, Buffer& out);
std::int64_t parse_date(std::string_view text, std::string_view mask);
/// A Date or a numeric value as text, by a mask that may differ from row to row.
Expr formatted(const Expr& value, const Expr& mask);

}  // namespace samovar::expr
