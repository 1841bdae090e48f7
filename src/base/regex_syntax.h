#pragma once

#include <string>
#include <string_view>

namespace samovar {

/// A pattern in Java's syntax, respelled so that PCRE2 gives it Java's meaning.
std::string pcre_pattern(std::string_view java_pattern);

}  // namespace samovar
