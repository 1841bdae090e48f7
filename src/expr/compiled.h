#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace samovar::expr {

/// What `kCompile` makes of a pattern or mask that is an argument, and so may change from row to row. Each thread
/// remembers the recent ones. The reference holds until the next call with the same `kCompile`.
template <auto kCompile>
auto& compiled(std::string_view source) {
  constexpr std::size_t kRemembered = 64;
  thread_local std::map<std::string, decltype(kCompile(source)), std::less<>> recent;
  if (const auto known = recent.find(source); known != recent.end()) return known->second;
  if (recent.size() == kRemembered) recent.clear();
  return recent.emplace(source, kCompile(source)).first->second;
}

}  // namespace samovar::expr
