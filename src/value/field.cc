#include "value/field.h"

#include <algorithm>
#include <ranges>

#include <fmt/ranges.h>
#include <unicode/stringoptions.h>
#include <unicode/unistr.h>

#include "base/ascii.h"
#include "base/error.h"

namespace samovar {

bool same_name(std::string_view a, std::string_view b) {
  if (ascii::equal_ignoring_case(a, b)) return true;
  const auto beyond_ascii = [](std::string_view name) {
    return std::ranges::any_of(name, [](char c) { return (c & 0x80) != 0; });
  };
  return beyond_ascii(a) && beyond_ascii(b) &&
         icu::UnicodeString::fromUTF8(a).caseCompare(icu::UnicodeString::fromUTF8(b), U_FOLD_CASE_DEFAULT) == 0;
}

Schema::Schema(std::vector<Field> fields) : fields_(std::make_shared<const std::vector<Field>>(std::move(fields))) {}

std::optional<std::size_t> Schema::find(std::string_view name) const {
  const auto found = std::ranges::find_if(*this, [&](const Field& field) { return same_name(field.name, name); });
  return found == end() ? std::nullopt : std::optional<std::size_t>(found - begin());
}

std::size_t Schema::index_of(std::string_view name) const {
  if (const auto index = find(name)) return *index;
  if (empty()) throw Error("there is no field {}: the rows have no fields", shown(name));
  throw Error("there is no field {}; the rows have {}", shown(name),
              fmt::join(fields() | std::views::transform(&Field::name), ", "));
}

std::vector<std::size_t> Schema::indexes_of(std::span<const std::string> names) const {
  std::vector<std::size_t> indexes;
  indexes.reserve(names.size());
  for (const std::string& name : names) indexes.push_back(index_of(name));
  return indexes;
}

Schema Schema::plus(std::span<const Field> added) const {
  std::vector<Field> result = to_vector();
  for (const Field& field : added) {
    std::string name = field.name;
    const auto takes_name = [&](const Field& other) { return same_name(other.name, name); };
    for (int suffix = 1; std::ranges::any_of(result, takes_name); ++suffix)
      name = fmt::format("{}_{}", field.name, suffix);
    result.emplace_back(field).name = name;
  }
  return Schema(std::move(result));
}

Schema Schema::replacing(std::size_t index, Field field) const {
  std::vector<Field> result = to_vector();
  result.at(index) = std::move(field);
  return Schema(std::move(result));
}

Schema Schema::select(std::span<const std::size_t> indexes) const {
  std::vector<Field> result;
  result.reserve(indexes.size());
  for (const std::size_t index : indexes) result.push_back((*this)[index]);
  return Schema(std::move(result));
}

bool Schema::operator==(const Schema& other) const {
  return fields_ == other.fields_ || std::ranges::equal(fields(), other.fields());
}

}  // namespace samovar
