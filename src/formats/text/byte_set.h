#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace samovar {

/// A few bytes, to be found a block at a time.
template <std::size_t N>
class ByteSet {
 public:
  static constexpr std::size_t kBlock = 64;

  explicit ByteSet(std::array<char, N> bytes) : bytes_(bytes) {}

  /// A bit for each of the kBlock bytes at `block` that is in the set.
  std::uint64_t find(const char* block) const {
    std::uint64_t found = 0;
#ifdef __SSE2__
    for (std::size_t offset = 0; offset < kBlock; offset += 16) {
      const __m128i text = _mm_loadu_si128(reinterpret_cast<const __m128i*>(block + offset));
      __m128i equal = _mm_setzero_si128();
#pragma GCC unroll 8
      for (const char byte : bytes_) equal = _mm_or_si128(equal, _mm_cmpeq_epi8(text, _mm_set1_epi8(byte)));
      found |= static_cast<std::uint64_t>(_mm_movemask_epi8(equal)) << offset;
    }
#else
    for (std::size_t i = 0; i < kBlock; ++i) found |= std::uint64_t{contains(block[i])} << i;
#endif
    return found;
  }

  bool contains(char wanted) const {
    bool found = false;
    for (const char byte : bytes_) found |= byte == wanted;
    return found;
  }

 private:
  std::array<char, N> bytes_;
};

/// Finds the members of a ByteSet in a text, from left to right.
template <std::size_t N>
class ByteFinder {
 public:
  ByteFinder(std::array<char, N> bytes, std::string_view text) : set_(bytes), end_(text.data() + text.size()) {
    load(std::to_address(text.begin()));
  }

  /// The first at or after `from`, or else the end.
  [[gnu::always_inline]] const char* next(const char* from) {
    while (true) {
      if (const auto offset = static_cast<std::size_t>(from - block_); offset < kBlock) {
        if (const std::uint64_t rest = found_ >> offset) return from + __builtin_ctzll(rest);
        if (static_cast<std::size_t>(end_ - block_) <= kBlock) return end_;
        from = block_ + kBlock;
      }
      load(from);
    }
  }

 private:
  static constexpr std::size_t kBlock = ByteSet<N>::kBlock;

  void load(const char* block) {
    block_ = block;
    const auto size = static_cast<std::size_t>(end_ - block);
    found_ = size >= kBlock ? set_.find(block) : 0;
    if (size >= kBlock) return;
    for (std::size_t i = 0; i < size; ++i) found_ |= std::uint64_t{set_.contains(block[i])} << i;
  }

  ByteSet<N> set_;
  const char *block_ = nullptr, *end_;
  std::uint64_t found_ = 0;
};

}  // namespace samovar
