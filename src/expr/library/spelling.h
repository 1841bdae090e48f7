#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>

namespace samovar::expr {

/// A place in an upper-case word, for the Metaphones' rules. Offsets count from it, and may lie outside the word.
struct Spelling {
  /// What a letter sounds like, and how many letters that accounts for.
  struct Sound {
    std::string_view code;
    int letters = 1;
  };

  char letter(int offset = 0) const {
    const int index = place + offset;
    return index >= 0 && index < std::ssize(word) ? word[index] : '\0';
  }
  bool is(int offset, std::string_view letters) const { return letters.contains(letter(offset)); }
  bool has(int offset, std::initializer_list<std::string_view> parts) const {
    const int index = place + offset;
    const auto starts = [&](std::string_view part) { return std::string_view(word).substr(index).starts_with(part); };
    return index >= 0 && index < std::ssize(word) && std::ranges::any_of(parts, starts);
  }
  bool begins(std::initializer_list<std::string_view> parts) const { return has(-place, parts); }
  bool is_first() const { return place == 0; }
  bool is_last(int offset = 0) const { return place + offset + 1 == std::ssize(word); }

  /// The first four characters of what `sound_at` makes of the rest of the word.
  std::string encode(Sound (*sound_at)(const Spelling&)) {
    constexpr std::size_t kLength = 4;
    std::string code;
    while (place < std::ssize(word) && code.size() < kLength) {
      const Sound sound = sound_at(*this);
      code += sound.code;
      place += sound.letters;
    }
    return code.substr(0, kLength);
  }

  std::string word;
  int place = 0;
};

}  // namespace samovar::expr
