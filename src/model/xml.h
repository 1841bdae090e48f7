#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <pugixml.hpp>

/// Kettle's way of reading its XML: tags match in any case, and a path is a chain of first children.
namespace samovar::xml {

/// Malformed XML is an Error with line and column. `name` is what messages call the text.
std::shared_ptr<pugi::xml_document> parse(std::string_view text, std::string_view name);
std::shared_ptr<pugi::xml_document> load(const std::filesystem::path& file);

pugi::xml_node child(pugi::xml_node node, std::string_view path);
/// Every element named by the last part of `path`.
std::vector<pugi::xml_node> children(pugi::xml_node node, std::string_view path);
/// Nothing if the element is absent. The last part of `path` may be "@attribute".
std::optional<std::string> find_text(pugi::xml_node node, std::string_view path);
std::string text(pugi::xml_node node, std::string_view path);
bool flag(pugi::xml_node node, std::string_view path, bool if_absent = false);

}  // namespace samovar::xml
