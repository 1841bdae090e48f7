#pragma once

#include <span>
#include <string>
#include <string_view>

#include <pugixml.hpp>

#include "model/option.h"

/// Metadata injection: writes values into a step's XML, where its declaration says that the option with that key is.
/// An empty value leaves what is there. Both give false if no option has the key.
namespace samovar {

/// An option in a list gets one value for each item, with items added as needed. Any other gets the first.
bool inject_values(const Declaration& options, pugi::xml_node step, std::string_view key,
                   std::span<const std::string> values);
/// An option in a list gets it in every item.
bool inject_constant(const Declaration& options, pugi::xml_node step, std::string_view key, const std::string& value);

}  // namespace samovar
