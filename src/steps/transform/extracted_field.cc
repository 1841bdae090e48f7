#include "steps/transform/extracted_field.h"

#include "expr/conversion.h"
#include "expr/function.h"
#include "steps/field_format.h"
#include "value/settings.h"
#include "value/text.h"

namespace samovar {

void ExtractedField::declare(Declaration& o) {
  FormatWords tags = kFormatTags;
  tags.trim = "trimtype";
  o("name", field.name, "New field", "Its name.").names(Role::NewField).injected_as("NAME");
  declare_format(o, field, tags,
                 {"DATA_TYPE", "FORMAT", "LENGTH", "PRECISION", "DECIMAL", "GROUPING", "CURRENCY", "TRIM_TYPE"});
  o("nullif", null_if, "Null if", "A text that stands for NULL, in any case.").injected_as("NULL_IF");
  o("ifnull", if_null, "Default", "The text to read instead of a NULL or blank one.").injected_as("DEFAULT");
}

Field ExtractedField::made_by(const std::string& step) const {
  Field made = field;
  if (made.type == Type::None) made.type = Type::String;
  made.origin = step;
  return made;
}

expr::Expr ExtractedField::read(const expr::Expr& piece) const {
  using expr::Text;
  const bool keeps_empty = value_settings().empty_string_differs_from_null;
  const auto settle = [this, keeps_empty](std::optional<Text> text) noexcept -> std::optional<Text> {
    const auto stands_for_null = [this](Text candidate) {
      return text::equal_ignoring_case(text::trimmed(candidate, Trim::Right), text::trimmed(null_if, Trim::Right));
    };
    if (!if_null.empty() && (!text || text->empty() || stands_for_null(*text))) text = if_null;
    if (!text && !keeps_empty) return std::nullopt;
    return !text || stands_for_null(*text) ? "" : text::trimmed(*text, field.trim);
  };
  Field written = field;
  written.type = Type::String;
  return expr::converted({written, expr::call(settle, {piece})}, made_by("").type);
}

}  // namespace samovar
