#include "engine/field_use.h"

#include <algorithm>

#include "value/field.h"

namespace samovar {

FieldUse FieldUse::all() {
  FieldUse use;
  use.all_ = true;
  return use;
}

FieldUse& FieldUse::add(std::string_view field) {
  if (!includes(field)) fields_.emplace_back(field);
  return *this;
}

FieldUse& FieldUse::add(const FieldUse& other) {
  all_ = all_ || other.all_;
  for (const std::string& field : other.fields_) add(field);
  return *this;
}

bool FieldUse::includes(std::string_view field) const {
  // A join renames a clashing `name` to `name_1`, so a use of that is a use of `name` too.
  const auto names_it = [&](std::string_view used) {
    const auto suffix = used.find_last_not_of("0123456789");
    const bool renamed = suffix != std::string_view::npos && suffix + 1 < used.size() && used[suffix] == '_';
    return same_name(used, field) || (renamed && same_name(used.substr(0, suffix), field));
  };
  return all_ || std::ranges::any_of(fields_, names_it);
}

}  // namespace samovar
