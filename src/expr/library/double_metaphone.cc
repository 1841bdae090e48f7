// Lawrence Philips's Double Metaphone. Kettle uses only the primary code, so rules for the alternate are left out.

#include "base/ascii.h"
#include "expr/library/phonetic.h"
#include "expr/library/spelling.h"
#include "value/text.h"

namespace samovar::expr {
namespace {

using Sound = Spelling::Sound;

bool is_vowel(const Spelling& at, int offset) { return at.is(offset, "AEIOUY"); }
bool is_germanic(const Spelling& at) { return at.begins({"VAN ", "VON ", "SCH"}); }
bool is_slavo_germanic(const Spelling& at) {
  return at.word.contains('W') || at.word.contains('K') || at.word.contains("CZ");
}

/// A sound that also accounts for the next letter, if that is one of `silent`.
Sound absorbing(const Spelling& at, std::string_view code, std::string_view silent) {
  return {code, at.is(1, silent) ? 2 : 1};
}

Sound sound_of_ch(const Spelling& at) {
  const bool is_greek =
      at.is_first() && at.has(1, {"HARAC", "HARIS", "HOR", "HYM", "HIA", "HEM"}) && !at.begins({"CHORE"});
  const bool before_consonant = (at.is_first() || at.is(-1, "AOUE")) && (at.is(2, "LRNMBHFVW ") || at.is_last(1));
  const bool is_hard = is_greek || before_consonant || is_germanic(at) || at.is(2, "TS") ||
                       at.has(-2, {"ORCHES", "ARCHIT", "ORCHID"}) ||
                       (!at.is_first() && (at.has(0, {"CHAE"}) || at.begins({"MC"})));
  return {is_hard ? "K" : "X", 2};
}

Sound sound_of_c(const Spelling& at) {
  const bool is_german_ach =
      at.place > 1 && !is_vowel(at, -2) && at.has(-1, {"ACH"}) && (!at.is(2, "IE") || at.has(-2, {"BACHER", "MACHER"}));
  if (is_german_ach || at.has(0, {"CHIA"})) return {"K", 2};
  if (at.is_first() && at.has(0, {"CAESAR"})) return {"S", 2};
  if (at.is(1, "H")) return sound_of_ch(at);
  if (at.is(1, "Z") && !at.has(-2, {"WICZ"})) return {"S", 2};
  if (at.has(1, {"CIA"})) return {"X", 3};
  if (at.is(1, "C") && (at.place != 1 || !at.is(-1, "M"))) {
    if (!at.is(2, "IEH") || at.has(2, {"HU"})) return {"K", 2};
    return {(at.place == 1 && at.is(-1, "A")) || at.has(-1, {"UCCEE", "UCCES"}) ? "KS" : "X", 3};
  }
  if (at.is(1, "IEY")) return {"S", 2};
  if (at.has(1, {" C", " Q", " G"})) return {"K", 3};
  return absorbing(at, "K", at.has(1, {"CE", "CI"}) ? "" : "CKGQ");
}

Sound sound_of_gh(const Spelling& at) {
  if (at.is_first()) return {at.is(2, "I") ? "J" : "K", 2};
  if (!is_vowel(at, -1)) return {"K", 2};
  if (at.is(-2, "BHD") || at.is(-3, "BHD") || at.is(-4, "BH")) return {"", 2};
  if (at.is(-1, "U") && at.is(-3, "CGLRT")) return {"F", 2};
  return {at.is(-1, "I") ? "" : "K", 2};
}

Sound sound_of_g(const Spelling& at) {
  if (at.is(1, "H")) return sound_of_gh(at);
  if (at.is(1, "N"))
    return {is_slavo_germanic(at) || (at.place == 1 && is_vowel(at, -1)) || at.has(2, {"EY"}) ? "KN" : "N", 2};
  if (at.has(1, {"LI"}) && !is_slavo_germanic(at)) return {"KL", 2};
  if (at.is_first() && at.has(1, {"Y", "ES", "EP", "EB", "EL", "EY", "IB", "IL", "IN", "IE", "EI", "ER"}))
    return {"K", 2};
  if (at.has(1, {"ER", "Y"}) && !at.begins({"DANGER", "RANGER", "MANGER"}) && !at.has(-1, {"E", "I", "RGY", "OGY"}))
    return {"K", 2};
  if (at.is(1, "EIY") || at.has(-1, {"AGGI", "OGGI"})) return {is_germanic(at) || at.has(1, {"ET"}) ? "K" : "J", 2};
  return absorbing(at, "K", "G");
}

Sound sound_of_j(const Spelling& at) {
  if (at.begins({"SAN "})) return {"H"};
  if (at.has(0, {"JOSE"})) return {at.word == "JOSE" || (at.is_first() && at.is(4, " ")) ? "H" : "J"};
  const bool is_heard = at.is_first() || at.is_last() || (!at.is(1, "LTKSNMBZ") && !at.is(-1, "SKL"));
  return absorbing(at, is_heard ? "J" : "", "J");
}

Sound sound_of_s(const Spelling& at) {
  if (at.has(-1, {"ISL", "YSL"})) return {};
  if (at.is_first() && at.has(0, {"SUGAR"})) return {"X"};
  if (at.is(1, "H")) return {at.has(1, {"HEIM", "HOEK", "HOLM", "HOLZ"}) ? "S" : "X", 2};
  if (at.has(0, {"SIO", "SIA"})) return {"S", 3};
  if (at.has(0, {"SCH"})) return {at.has(3, {"OO", "UY", "ED", "EM"}) ? "SK" : "X", 3};
  if (at.is(1, "C")) return {at.is(2, "IEY") ? "S" : "SK", 3};
  return absorbing(at, at.is_last() && at.has(-2, {"AI", "OI"}) ? "" : "S", "SZ");
}

Sound sound_of_t(const Spelling& at) {
  if (at.has(0, {"TION", "TIA", "TCH"})) return {"X", 3};
  if (at.has(0, {"TH", "TTH"})) return {at.has(2, {"OM", "AM"}) || is_germanic(at) ? "T" : "0", 2};
  return absorbing(at, "T", "TD");
}

Sound sound_of_w(const Spelling& at) {
  if (at.is(1, "R")) return {"R", 2};
  if (at.is_first() && (is_vowel(at, 1) || at.is(1, "H"))) return {"A"};
  return at.has(0, {"WICZ", "WITZ"}) && !at.begins({"SCH"}) ? Sound{"TS", 4} : Sound{};
}

Sound sound_at(const Spelling& at) {
  if (is_vowel(at, 0)) return {at.is_first() ? "A" : ""};
  const std::string_view itself = std::string_view(at.word).substr(at.place, 1);
  if (at.is(0, "FKLN")) return absorbing(at, itself, itself);
  switch (at.letter()) {
    case 'B': return absorbing(at, "P", "B");
    case 'C': return sound_of_c(at);
    case 'D':
      if (at.is(1, "G")) return at.is(2, "IEY") ? Sound{"J", 3} : Sound{"TK", 2};
      return absorbing(at, "T", "TD");
    case 'G': return sound_of_g(at);
    case 'H': return (at.is_first() || is_vowel(at, -1)) && is_vowel(at, 1) ? Sound{"H", 2} : Sound{};
    case 'J': return sound_of_j(at);
    case 'M': return absorbing(at, "M", at.is(-1, "U") && (at.is_last(1) || at.has(2, {"ER"})) ? "MB" : "M");
    case 'P': return absorbing(at, at.is(1, "H") ? "F" : "P", "HPB");
    case 'Q': return absorbing(at, "K", "Q");
    case 'R':
      return absorbing(
          at, at.is_last() && !is_slavo_germanic(at) && at.has(-2, {"IE"}) && !at.has(-4, {"ME", "MA"}) ? "" : "R",
          "R");
    case 'S': return sound_of_s(at);
    case 'T': return sound_of_t(at);
    case 'V': return absorbing(at, "F", "V");
    case 'W': return sound_of_w(at);
    case 'X':
      if (at.is_first()) return {"S"};
      return absorbing(at, at.is_last() && at.has(-2, {"AU", "OU"}) ? "" : "KS", "CX");
    case 'Z': return absorbing(at, at.is(1, "H") ? "J" : "S", "HZ");
    case '\xC7': return {"S"};
    case '\xD1': return {"N"};
    default: return {};
  }
}

}  // namespace

std::string double_metaphone(std::string_view name) {
  Spelling spelling;
  // In Latin-1, so that a place is a character.
  for (const char16_t unit : text::to_utf16(text::upper(ascii::trimmed(name))))
    spelling.word += unit < 0x100 ? static_cast<char>(unit) : '?';
  if (spelling.begins({"GN", "KN", "PN", "WR", "PS"})) spelling.place = 1;
  return spelling.encode(sound_at);
}

}  // namespace samovar::expr
