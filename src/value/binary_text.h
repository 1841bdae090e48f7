#pragma once

#include <optional>
#include <string>
#include <string_view>

// Between a String and a Binary. An empty encoding is the default one, and an unknown one is an Error.

namespace samovar {

/// Nothing if the encoding lacks one of the characters.
std::optional<std::string> binary_from_text(std::string_view text, std::string_view encoding);
/// Nothing if the bytes are not valid in the encoding.
std::optional<std::string> text_from_binary(std::string_view bytes, std::string_view encoding);
/// With U+FFFD for the bytes that are not valid.
std::string readable_text_from_binary(std::string_view bytes, std::string_view encoding);

}  // namespace samovar
