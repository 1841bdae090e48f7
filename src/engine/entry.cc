#include "engine/entry.h"

#include <algorithm>

#include "base/ascii.h"

namespace samovar {
namespace {

std::vector<EntryType>& registered() {
  static std::vector<EntryType> types;
  return types;
}

}  // namespace

const std::vector<EntryType>& entry_types() { return registered(); }

const EntryType* find_entry_type(std::string_view id) {
  const auto found = std::ranges::find_if(
      registered(), [id](const EntryType& type) { return ascii::equal_ignoring_case(type.id, id); });
  return found == registered().end() ? nullptr : &*found;
}

void add_entry_type(const EntryType& type) { registered().push_back(type); }

}  // namespace samovar
