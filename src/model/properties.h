#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace samovar {

/// The pairs of a Java .properties file in UTF-8, in file order.
std::vector<std::pair<std::string, std::string>> parse_properties(std::string_view text);

}  // namespace samovar
