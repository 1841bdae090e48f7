#include "engine/entry.h"

#include <algorithm>

#include "base/ascii.h"

namespace samovar {
namespace {

std::vector<EntryType>& registered_entries() {
  static std::vector<EntryType> types;
  return types;
}

}  // namespace

const std::vector<EntryType>& entry_types() { return registered_entries(); }

const EntryType* find_entry_type(std::string_view id) {
  const auto found = std::ranges::find_if(
      registered_entries(), [id](const EntryType& type) { return ascii::equal_ignoring_case(type.id, id); });
  return found == registered_entries().end() ? nullptr : &*found;
}

void add_entry_type(const EntryType& type) { registered_entries().push_back(type); }

}  // namespace samovar
