#include "model/injection.h"

#include <algorithm>

#include "base/ascii.h"
#include "model/xml.h"

namespace samovar {
namespace {

/// The element at `path`, made if need be; with `another`, a new one beside any that are there.
pugi::xml_node make(pugi::xml_node node, std::string_view path, bool another = false) {
  if (const pugi::xml_node present = xml::child(node, path); present && !another) return present;
  const auto slash = path.rfind('/');
  return slash == std::string_view::npos ? node.append_child(path)
                                         : make(node, path.substr(0, slash)).append_child(path.substr(slash + 1));
}

void write(const Option& option, pugi::xml_node parent, std::string_view value) {
  if (value.empty()) return;
  if (std::holds_alternative<bool*>(option.target) && value == "1") value = "Y";
  if (const auto* choice = std::get_if<Option::Choice>(&option.target)) {
    // Kettle injects some choices by position, and some by the name of an enum constant.
    const auto spelled = [&](std::string_view code) {
      return ascii::equal_ignoring_case(ascii::replaced(code, " ", "_"), value) || code == value;
    };
    const auto position = static_cast<std::size_t>(ascii::integer(value).value_or(-1));
    if (const auto code = std::ranges::find_if(choice->codes, spelled); code != choice->codes.end()) {
      value = *code;
    } else if (position < choice->codes.size()) {
      value = choice->codes[position];
    }
  }
  make(parent, option.tag).text().set(value);
}

/// Calls `set(option, list_path)` for the option with that key. The path is empty for one that is in no list.
bool with_option(const Declaration& options, std::string_view key, const auto& set, std::string_view list_path = {}) {
  for (const Option& option : options.options()) {
    if (const auto* list = std::get_if<Option::List>(&option.target); list != nullptr && list_path.empty()) {
      Declaration item;
      list->append(item);
      if (with_option(item, key, set, option.tag)) return true;
    } else if (option.injection_key == key) {
      set(option, list_path);
      return true;
    }
  }
  return false;
}

}  // namespace

bool inject_values(const Declaration& options, pugi::xml_node step, std::string_view key,
                   std::span<const std::string> values) {
  return with_option(options, key, [&](const Option& option, std::string_view list_path) {
    if (list_path.empty()) return write(option, step, values.empty() ? "" : values.front());
    std::vector<pugi::xml_node> items = xml::children(step, list_path);
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (i == items.size()) items.push_back(make(step, list_path, true));
      write(option, items[i], values[i]);
    }
  });
}

bool inject_constant(const Declaration& options, pugi::xml_node step, std::string_view key, const std::string& value) {
  return with_option(options, key, [&](const Option& option, std::string_view list_path) {
    if (list_path.empty()) return write(option, step, value);
    if (!xml::child(step, list_path)) make(step, list_path);
    for (const pugi::xml_node item : xml::children(step, list_path)) write(option, item, value);
  });
}

}  // namespace samovar
