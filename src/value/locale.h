#pragma once

#include <string>
#include <string_view>
#include <vector>

// What a locale such as de_DE means to masks. An empty name is the default locale.

namespace samovar {

struct NumberSymbols {
  std::string decimal, grouping, currency, currency_code;
};
NumberSymbols number_symbols(std::string_view locale = {});

/// Java 8's for English, Dutch, French, German, Italian, Portuguese and Spanish, and otherwise ICU's.
struct DateNames {
  using List = std::vector<std::string>;
  List months, short_months;
  List lone_months, short_lone_months;  ///< For a month without a day, where the language inflects them.
  List days, short_days;                ///< From Sunday.
  List eras, half_days;
};
/// The names are loaded once, and last as long as the process.
const DateNames& date_names(std::string_view locale = {});

}  // namespace samovar
