#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace samovar {

template <class T, std::size_t Count>
consteval std::array<T, Count> powers_of_ten() {
  std::array<T, Count> powers{1};
  for (std::size_t i = 1; i < Count; ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}

/// All that an Integer holds, and all that a double holds exactly.
inline constexpr auto kPowersOfTen = powers_of_ten<std::int64_t, 19>();
inline constexpr auto kExactPowersOfTen = powers_of_ten<double, 23>();
/// A double holds every whole number up to this.
constexpr std::int64_t kMaxExactInteger = std::int64_t{1} << 53;

}  // namespace samovar
