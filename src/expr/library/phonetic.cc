#include "expr/library/phonetic.h"

#include <unicode/uchar.h>

#include "base/error.h"
#include "expr/library/spelling.h"
#include "value/text.h"

namespace samovar::expr {
namespace {

constexpr std::string_view kVowels = "AEIOU", kSoftening = "EIY";

std::string letters_of(std::string_view name) {
  const std::string upper = text::upper(name);
  std::string letters;
  for (std::string_view rest = upper; !rest.empty();) {
    const char32_t character = text::take_character(rest);
    if (u_isalpha(static_cast<UChar32>(character)) == 0) continue;
    if (character > 'Z') throw Error("{} has a letter outside A to Z, for which Soundex has no code", shown(name));
    letters += static_cast<char>(character);
  }
  return letters;
}

Spelling::Sound metaphone_sound(const Spelling& at) {
  if (at.letter() != 'C' && at.letter(-1) == at.letter()) return {};
  const std::string_view itself = std::string_view(at.word).substr(at.place, 1);
  if (at.is(0, kVowels)) return {at.is_first() ? itself : ""};
  if (at.is(0, "FJLMNR")) return {itself};
  switch (at.letter()) {
    case 'B': return {at.is(-1, "M") && at.is_last() ? "" : "B"};
    case 'C':
      if (at.is(1, kSoftening)) return {at.is(-1, "S") ? "" : at.has(0, {"CIA"}) ? "X" : "S"};
      return {!at.is(1, "H") || at.is(-1, "S") || (at.is_first() && at.is(2, kVowels)) ? "K" : "X"};
    case 'D': return at.is(1, "G") && at.is(2, kSoftening) ? Spelling::Sound{"J", 3} : Spelling::Sound{"T"};
    case 'G':
      if ((at.is(1, "H") && !at.is(2, kVowels)) || (!at.is_first() && at.is(1, "N"))) return {};
      return {at.is(1, kSoftening) ? "J" : "K"};
    case 'H': return {!at.is(-1, "CSPTG") && at.is(1, kVowels) ? "H" : ""};
    case 'K': return {at.is(-1, "C") ? "" : "K"};
    case 'P': return {at.is(1, "H") ? "F" : "P"};
    case 'Q': return {"K"};
    case 'S': return {at.has(0, {"SH", "SIO", "SIA"}) ? "X" : "S"};
    case 'T':
      if (at.has(0, {"TIA", "TIO"})) return {"X"};
      return {at.has(0, {"TCH"}) ? "" : at.is(1, "H") ? "0" : "T"};
    case 'V': return {"F"};
    case 'W':
    case 'Y': return {at.is(1, kVowels) ? itself : ""};
    case 'X': return {"KS"};
    case 'Z': return {"S"};
    default: return {};
  }
}

}  // namespace

std::string soundex(std::string_view name) {
  constexpr std::string_view kDigits = "01230120022455012623010202";
  const std::string letters = letters_of(name);
  if (letters.empty()) return {};
  std::string code(1, letters.front());
  char previous = kDigits[letters.front() - 'A'];
  for (const char letter : std::string_view(letters).substr(1)) {
    if (letter == 'H' || letter == 'W') continue;
    const char digit = kDigits[letter - 'A'];
    if (digit != '0' && digit != previous) code += digit;
    previous = digit;
  }
  code.resize(4, '0');
  return code;
}

std::string refined_soundex(std::string_view name) {
  constexpr std::string_view kDigits = "01360240043788015936020505";
  const std::string letters = letters_of(name);
  std::string code = letters.substr(0, 1);
  for (const char letter : letters) {
    if (kDigits[letter - 'A'] != code.back()) code += kDigits[letter - 'A'];
  }
  return code;
}

std::string metaphone(std::string_view name) {
  Spelling spelling{text::upper(name)};
  if (text::length(name) == 1) return spelling.word;
  if (spelling.begins({"KN", "GN", "PN", "AE", "WR"})) {
    spelling.word.erase(0, 1);
  } else if (spelling.begins({"WH"})) {
    spelling.word.erase(1, 1);
  } else if (spelling.begins({"X"})) {
    spelling.word.front() = 'S';
  }
  return spelling.encode(metaphone_sound);
}

}  // namespace samovar::expr
