#pragma once

#include <string_view>

#include "base/buffer.h"

namespace samovar {

/// Appends bytes, the last of them the only zero, that sort as the text does in the default locale's language.
/// `strength` is that of Java's Collator: at 0 only letters count, at 1 accents too, at 2 case, and at 3 everything.
void append_collation_key(std::string_view text, int strength, Buffer& out);
/// -1, 0 or 1 in that order.
int compare_collated(std::string_view a, std::string_view b, int strength);

}  // namespace samovar
