#include "steps/field_format.h"

namespace samovar {

void declare_format(Declaration& o, Field& field, const FormatWords& tags, const FormatWords& injection_keys) {
  const auto declare = [&](std::string_view FormatWords::* word, auto& member, std::string_view label,
                           std::string_view help) {
    if (!(tags.*word).empty()) o(tags.*word, member, label, help).injected_as(injection_keys.*word);
  };
  declare(&FormatWords::type, field.type, "Type", "The type of the field's values.");
  declare(&FormatWords::mask, field.mask, "Format", "A number or date mask, such as #,##0.00 or yyyy-MM-dd.");
  declare(&FormatWords::length, field.length, "Length", "Characters of a text, or digits of a number.");
  declare(&FormatWords::precision, field.precision, "Precision", "Digits after the decimal symbol.");
  declare(&FormatWords::decimal, field.decimal_symbol, "Decimal", "The symbol before the decimals.");
  declare(&FormatWords::grouping, field.grouping_symbol, "Group", "The symbol between thousands.");
  declare(&FormatWords::currency, field.currency_symbol, "Currency", "The text that ¤ in the mask stands for.");
  declare(&FormatWords::trim, field.trim, "Trim type", "The ends of a text from which white space is removed.");
}

}  // namespace samovar
