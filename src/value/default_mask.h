#pragma once

#include <string>

#include "value/field.h"

namespace samovar {

/// Kettle's mask for a type, or the one in KETTLE_DEFAULT_*_FORMAT. Empty for types that have none.
std::string default_mask(Type type);

/// The mask by which a field prints: its own; else, for a number with a length, one that pads to it; else the default.
std::string printing_mask(const Field& field);

/// A field as Kettle first makes one. A numeric one holds the default mask, so that its length does not pad it;
/// steps with a format option then overwrite that mask, even with an empty one.
Field new_field(std::string name, Type type, int length = -1, int precision = -1);

/// The precision that Kettle reports, which some types fix whatever the field says.
constexpr int precision_of(const Field& field) {
  if (field.type == Type::Integer || field.type == Type::Binary) return 0;
  return field.type == Type::String || field.type == Type::Boolean ? -1 : field.precision;
}

}  // namespace samovar
