#include "model/injection.h"

#include <algorithm>
#include <array>

#include "base/ascii.h"
#include "base/error.h"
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

/// Kettle injects some choices by position, and some by the name of an enum constant.
std::string_view code_of(const Option::Choice& choice, std::string_view value) {
  const auto spelled = [&](std::string_view code) {
    return ascii::equal_ignoring_case(ascii::replaced(code, " ", "_"), value) || code == value;
  };
  if (const auto code = std::ranges::find_if(choice.codes, spelled); code != choice.codes.end()) return *code;
  const auto position = static_cast<std::size_t>(ascii::integer(value).value_or(-1));
  return position < choice.codes.size() ? choice.codes[position] : value;
}

bool is_flag(const Option& option) {
  const auto* choice = std::get_if<Option::Choice>(&option.target);
  return std::holds_alternative<bool*>(option.target) || std::holds_alternative<std::optional<bool>*>(option.target) ||
         (choice != nullptr && choice->codes == std::vector<std::string_view>{"Y", "N"});
}

/// The value as a file would hold it. Flags, types and trims may come as Kettle's numbers for them.
std::string_view in_file_spelling(const Option& option, std::string_view value) {
  constexpr auto kTrims = std::to_array<std::string_view>({"none", "left", "right", "both"});
  constexpr int kSerializable = 7;
  const std::int64_t number = ascii::integer(value).value_or(-1);
  if (is_flag(option) && !value.contains("${")) return ascii::is_yes(value) || number > 0 ? "Y" : "N";
  if (const auto* choice = std::get_if<Option::Choice>(&option.target)) return code_of(*choice, value);
  if (number < 0) return value;
  if (std::holds_alternative<Trim*>(option.target) && number < std::ssize(kTrims)) return kTrims[number];
  const bool is_type = number <= std::to_underlying(Type::InternetAddress) && number != kSerializable;
  return std::holds_alternative<Type*>(option.target) && is_type ? name_of(static_cast<Type>(number)) : value;
}

void write(const Option& option, pugi::xml_node parent, std::string_view value) {
  if (value.empty()) return;
  pugi::xml_node element = make(parent, option.tag);
  if (std::holds_alternative<Option::Reader>(option.target)) {
    const auto content = xml::parse(value, fmt::format("the value injected as {}", option.injection_key));
    element.remove_children();
    element.append_copy(content->document_element());
  } else {
    element.text().set(in_file_spelling(option, value));
  }
}

/// Lists of single values under one parent, such as file names and their wildcards, are the columns of one table.
std::size_t table_size(const Declaration& options, pugi::xml_node step, std::string_view list_path) {
  const auto parent_of = [](std::string_view path) { return path.substr(0, path.rfind('/')); };
  std::size_t size = 0;
  for (const Option& option : options.options()) {
    if (std::holds_alternative<Option::List>(option.target) && parent_of(option.tag) == parent_of(list_path))
      size = std::max(size, xml::children(step, option.tag).size());
  }
  return size;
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
    const std::size_t wanted = std::max(1UZ, option.tag == "." ? table_size(options, step, list_path) : 0);
    for (std::size_t size = xml::children(step, list_path).size(); size < wanted; ++size) make(step, list_path, true);
    for (const pugi::xml_node item : xml::children(step, list_path)) write(option, item, value);
  });
}

}  // namespace samovar
