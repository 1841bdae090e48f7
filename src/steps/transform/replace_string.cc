#include "base/regex.h"
#include "expr/conversion.h"
#include "expr/function.h"
#include "expr/library/strings.h"
#include "steps/transform/projection_step.h"
#include "steps/transform/string_edit.h"

namespace samovar {
namespace {

using expr::Text;

/// With a NULL replacement, a text that matches as a whole becomes NULL and any other stays.
bool replace(Text text, Text pattern, std::optional<Text> replacement, Buffer& out) {
  if (!replacement && expr::matches(text, pattern)) return false;
  replacement ? expr::replace_matches(text, pattern, *replacement, out) : out.append(text);
  return true;
}

struct Replacement : StringEdit {
  std::string search, text, field;
  bool is_regex = false, is_empty = false, whole_word = false, minds_case = false, is_unicode = false;

  void declare(Declaration& o) {
    declare_fields(o);
    o("use_regex", is_regex, "Use RegEx", "The search is a regular expression.").injected_as("USE_REGEX");
    o("replace_string", search, "Search", "Every occurrence is replaced.").variables().injected_as("REPLACE_STRING");
    o("replace_by_string", text, "Replace with", "$1 is a group; write \\$ and \\\\ for those characters.")
        .variables()
        .injected_as("REPLACE_BY");
    o("set_empty_string", is_empty, "Set empty string", "Replaces with nothing.").injected_as("EMPTY_STRING");
    o("replace_field_by_string", field, "Replace with field", "Takes the replacement from the row.")
        .names(Role::Field)
        .injected_as("REPLACE_WITH_FIELD");
    o("whole_word", whole_word, "Whole word", "A match must start and end at a word's edge.")
        .injected_as("REPLACE_WHOLE_WORD");
    o("case_sensitive", minds_case, "Case sensitive", "Otherwise the case of A to Z is ignored.")
        .injected_as("CASE_SENSITIVE");
    o("is_unicode", is_unicode, "Is Unicode", "Case and classes such as \\w cover all alphabets.")
        .injected_as("IS_UNICODE");
  }

  std::string pattern() const {
    return fmt::format("{0}{1}{2}{3}{2}", minds_case ? "" : "(?i)", is_unicode ? "(?U)" : "", whole_word ? "\\b" : "",
                       is_regex ? search : Regex::quote(search));
  }

  expr::Expr applied_to(const expr::Expr& value, const expr::Projection& fields) const {
    if (!field.empty() && !is_empty) {
      return expr::call(replace, {value, expr::string(pattern()), expr::converted(fields[field], Type::String)});
    }
    const Text with = is_empty ? Text() : text;
    if (!is_regex && minds_case && !whole_word && !search.empty() && with.find_first_of("\\$") == Text::npos) {
      return expr::call(expr::replace_text, {value, expr::string(search), expr::string(with)});
    }
    return expr::call(replace, {value, expr::string(pattern()), expr::string(with)});
  }
};

class ReplaceString : public ProjectionStep {
 public:
  ReplaceString() : ProjectionStep("ReplaceString001") {}

 private:
  void declare(Declaration& o) override {
    o.list("fields/field", replacements_, "Fields", "Each line sees the changes of those before it.");
  }

  FieldUse needs(const FieldUse& following) const override {
    FieldUse use = with_sources(following, replacements_);
    for (const Replacement& line : replacements_) use.add(line.field);
    return use;
  }

  void project(expr::Projection& fields) override {
    for (const Replacement& line : replacements_) {
      const Regex well_formed(line.pattern());
      const expr::Operand source = fields.at(line.source_index(fields));
      line.store(fields, line.applied_to(expr::converted(source, Type::String), fields),
                 {.encoding = source.field.encoding, .origin = context().name()});
    }
  }

  std::vector<Replacement> replacements_;
};

const RegisterStep<ReplaceString> kType({
    .id = "ReplaceString",
    .name = "Replace in string",
    .category = "Transform",
    .help = "Replaces a text or the matches of a regular expression.",
});

}  // namespace
}  // namespace samovar
