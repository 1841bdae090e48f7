#include "value/type.h"

#include <array>

#include "base/ascii.h"

namespace samovar {
namespace {

constexpr std::array<std::string_view, 11> kNames{"None",    "Number",    "String",          "Date",
                                                  "Boolean", "Integer",   "BigNumber",       "",
                                                  "Binary",  "Timestamp", "Internet Address"};

}  // namespace

std::string_view name_of(Type type) { return kNames.at(static_cast<std::size_t>(type)); }

std::optional<Type> type_named(std::string_view name) {
  const auto number = ascii::integer(name);
  if (name.empty() || name == "-" || number == -1) return Type::None;
  for (int i = 0; i < std::ssize(kNames); ++i) {
    if (!kNames[i].empty() && (number == i || ascii::equal_ignoring_case(name, kNames[i]))) return static_cast<Type>(i);
  }
  return std::nullopt;
}

}  // namespace samovar
