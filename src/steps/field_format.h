#pragma once

#include <string_view>

#include "model/option.h"
#include "value/field.h"

namespace samovar {

/// A word for each of the options that give a field its type and format.
struct FormatWords {
  std::string_view type, mask, length, precision, decimal, grouping, currency, trim;
};

/// The tags that most steps use. To differ, copy one and change it: an empty tag leaves that option out.
constexpr FormatWords kFormatTags{"type", "format", "length", "precision", "decimal", "group", "currency", "trim_type"};
constexpr FormatWords kFormatTagsWithoutTrim{"type", "format", "length", "precision", "decimal", "group", "currency"};

/// Declares those options, read straight into `field`. The name is left to the step, which knows its role.
void declare_format(Declaration& o, Field& field, const FormatWords& tags = kFormatTags,
                    const FormatWords& injection_keys = {});

}  // namespace samovar
