#pragma once

#include <cstdint>
#include <string_view>

namespace samovar::excel::biff {

/// A worksheet function, as the Ftab table of [MS-XLS] gives it.
struct Function {
  std::string_view name;
  std::uint16_t id;
  std::uint8_t least_arguments, most_arguments;
  /// How each argument is taken: as a Value, Reference or Array. The last letter holds for the rest.
  std::string_view parameters;
  bool gives_reference = false;
};

/// By its name in upper case; null if there is none.
const Function* find_function(std::string_view name);

}  // namespace samovar::excel::biff
