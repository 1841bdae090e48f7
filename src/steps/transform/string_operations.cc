#include "expr/function.h"
#include "expr/library/markup.h"
#include "expr/library/strings.h"
#include "steps/transform/projection_step.h"
#include "steps/transform/string_edit.h"
#include "value/text.h"

namespace samovar {
namespace {

using expr::Text;
using Change = void (*)(Text, Buffer&);
using Pad = void (*)(Text, Text, std::int64_t, Buffer&);

template <Trim kEnds>
void trim(Text text, Buffer& out) {
  out.append(text::trimmed(text, kEnds));
}

template <char... kCharacters>
void remove(Text text, Buffer& out) {
  static constexpr std::array kList = {kCharacters...};
  expr::remove_characters(text, Text(kList), out);
}

/// Some versions of Spoon save a choice's code, and others its label, in the user's language.
template <class T>
Option& choose(Declaration& o, Text tag, T& member, std::vector<std::pair<Text, T>> codes, Text label, Text help) {
  codes.insert(codes.begin(), {"none", nullptr});
  for (const Text none : {"no", "n", "aucun", "nessuno", "なし", "無し", "없음"}) codes.emplace_back(none, nullptr);
  return o.choice(tag, member, codes, label, help);
}

struct Operations : StringEdit {
  Change trimming = nullptr, casing = nullptr, capitals = nullptr, escaping = nullptr, digits = nullptr,
         removal = nullptr;
  Pad padding = nullptr;
  std::string filler;
  int width = 0;

  void declare(Declaration& o) {
    declare_fields(o);
    choose(o, "trim_type", trimming,
           {{"left", trim<Trim::Left>}, {"right", trim<Trim::Right>}, {"both", trim<Trim::Both>}}, "Trim",
           "Removes white space at those ends.")
        .injected_as("TRIM_TYPE");
    choose(o, "lower_upper", casing, {{"lower", text::append_lower}, {"upper", text::append_upper}}, "Lower/upper",
           "Changes the case.")
        .injected_as("LOWER_UPPER");
    choose(o, "padding_type", padding, {{"left", expr::pad_left}, {"right", expr::pad_right}}, "Padding",
           "The side on which a short text is filled.")
        .injected_as("PADDING_TYPE");
    o("pad_char", filler, "Pad character", "What fills it.").variables().injected_as("PADDING_CHAR");
    o("pad_len", width, "Pad length", "The length to fill it to.").injected_as("PADDING_LENGTH");
    choose(o, "init_cap", capitals, {{"yes", text::append_capitalised}, {"y", text::append_capitalised}}, "InitCap",
           "Starts each word with a capital.")
        .injected_as("INIT_CAP");
    choose(o, "mask_xml", escaping,
           {{"escapexml", expr::escape_xml},
            {"Escape XML", expr::escape_xml},
            {"cdata", expr::wrap_in_cdata},
            {"Use CDATA", expr::wrap_in_cdata},
            {"unescapexml", expr::unescape_xml},
            {"Unescape XML", expr::unescape_xml},
            {"escapesql", expr::escape_sql},
            {"Escape SQL", expr::escape_sql},
            {"escapehtml", expr::escape_html},
            {"Escape HTML", expr::escape_html},
            {"unescapehtml", expr::unescape_html},
            {"Unescape HTML", expr::unescape_html}},
           "Escape", "Writes or reads the escapes of XML, HTML or SQL.")
        .injected_as("ESCAPE");
    choose(o, "digits", digits,
           {{"digits_only", expr::keep_digits},
            {"only", expr::keep_digits},
            {"remove_digits", expr::remove_digits},
            {"remove", expr::remove_digits}},
           "Digits", "Keeps only the digits, or removes them.")
        .injected_as("DIGITS");
    choose(o, "remove_special_characters", removal,
           {{"cr", remove<'\r'>},
            {"carriage return (CR)", remove<'\r'>},
            {"lf", remove<'\n'>},
            {"line feed (LF)", remove<'\n'>},
            {"crlf", remove<'\r', '\n'>},
            {"carriage return  & line feed", remove<'\r', '\n'>},
            {"tab", remove<'\t'>},
            {"horizontal tab", remove<'\t'>},
            {"espace", remove<' '>},
            {"space", remove<' '>}},
           "Remove special character", "Removes every one of that kind.")
        .injected_as("REMOVE_SPECIAL_CHARACTERS");
  }

  /// No operation touches an empty text.
  expr::Expr applied_to(expr::Expr value) const {
    const auto apply = [&value](Change change) {
      if (change == nullptr) return;
      value = expr::call(
          [change](Text text, Buffer& out) {
            if (!text.empty()) change(text, out);
          },
          {value});
    };
    apply(trimming);
    apply(casing);
    if (padding != nullptr) {
      value = expr::call(
          [this](Text text, Buffer& out) {
            if (!text.empty()) padding(text, filler, width, out);
          },
          {value});
    }
    for (const Change change : {capitals, escaping, digits, removal}) apply(change);
    return value;
  }
};

class StringOperations : public ProjectionStep {
 public:
  StringOperations() : ProjectionStep("StringOperations001") {}

 private:
  void declare(Declaration& o) override {
    o.list("fields/field", lines_, "Fields",
           "Each line reads its field as it came in, and applies its options in order.");
  }
  FieldUse needs(const FieldUse& following) const override { return with_sources(following, lines_); }

  void project(expr::Projection& fields) override {
    for (const Operations& line : lines_) {
      line.store(fields, line.applied_to(line.original(fields)), {.length = 100, .origin = context().name()});
      const std::size_t index = line.source_index(fields);
      if (auto [field, value] = fields.at(index);
          line.target.empty() && line.padding != nullptr && line.width > field.length) {
        field.length = line.width;
        fields.replace(index, field, value);
      }
    }
  }

  std::vector<Operations> lines_;
};

const RegisterStep<StringOperations> kType({
    .id = "StringOperations",
    .name = "String operations",
    .category = "Transform",
    .help = "Trims, pads, escapes and changes the case of texts.",
});

}  // namespace
}  // namespace samovar
