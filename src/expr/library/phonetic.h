#pragma once

#include <string>
#include <string_view>

/// Codes for how an English name sounds, as Apache Commons Codec gives them.
namespace samovar::expr {

/// In these two, a letter outside A to Z is an Error.
std::string soundex(std::string_view name);
std::string refined_soundex(std::string_view name);
/// Up to four characters.
std::string metaphone(std::string_view name);
/// The primary code, of up to four characters.
std::string double_metaphone(std::string_view name);

}  // namespace samovar::expr
