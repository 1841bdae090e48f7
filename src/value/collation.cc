#include "value/collation.h"

#include <array>
#include <cstdint>
#include <memory>

#include <unicode/tblcoll.h>

#include "base/error.h"
#include "value/settings.h"

namespace samovar {
namespace {

/// Where Java's order differs from ICU's: spaces and hyphens count only as accents do, and signs have another order.
constexpr std::u16string_view kJavaRules =
    u"&[last secondary ignorable] << ' ' << '\u00a0' << '\t' &[last primary ignorable] << '-' "
    u"&'_' < ',' < ';' < ':' < '!' < '?' < '/' < '.' < '`' < '^' < '~' < '' < '\"' < '(' < ')' < '[' < ']' < '{' < '}' "
    u"< '@' < '$' < '*' < '\\' < '&' < '#' < '%' < '+' < '<' < '=' < '>' < '|'";

using Collators = std::array<std::unique_ptr<icu::Collator>, 4>;

Collators make_collators() {
  UErrorCode status = U_ZERO_ERROR;
  const std::unique_ptr<icu::Collator> plain(icu::Collator::createInstance(value_settings().locale.c_str(), status));
  SAMOVAR_ASSERT(U_SUCCESS(status));
  icu::UnicodeString rules = static_cast<const icu::RuleBasedCollator&>(*plain).getRules();
  const icu::RuleBasedCollator tailored(rules.append(kJavaRules.data(), kJavaRules.size()), status);
  SAMOVAR_ASSERT(U_SUCCESS(status));
  constexpr std::array kStrengths{UCOL_PRIMARY, UCOL_SECONDARY, UCOL_TERTIARY, UCOL_IDENTICAL};
  Collators collators;
  for (std::size_t i = 0; i < collators.size(); ++i) {
    collators[i].reset(tailored.clone());
    collators[i]->setAttribute(UCOL_STRENGTH, kStrengths[i], status);
  }
  return collators;
}

const icu::Collator& collator(int strength) {
  static const Collators kCollators = make_collators();
  return *kCollators.at(strength);
}

}  // namespace

int compare_collated(std::string_view a, std::string_view b, int strength) {
  UErrorCode status = U_ZERO_ERROR;
  return collator(strength).compareUTF8(a, b, status);
}

void append_collation_key(std::string_view text, int strength, Buffer& out) {
  const auto units = icu::UnicodeString::fromUTF8(text);
  const auto write = [&](std::int32_t room) {
    return collator(strength).getSortKey(units, reinterpret_cast<std::uint8_t*>(out.room(room)), room);
  };
  const std::int32_t guess = 2 * units.length() + 16;
  const std::int32_t size = write(guess);
  out.advance(size <= guess ? size : write(size));
}

}  // namespace samovar
