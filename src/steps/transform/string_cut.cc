#include "expr/function.h"
#include "expr/library/strings.h"
#include "steps/transform/projection_step.h"
#include "steps/transform/string_edit.h"
#include "value/text.h"

namespace samovar {
namespace {

std::optional<std::string_view> cut(std::string_view text, std::int64_t from, std::int64_t to) noexcept {
  const std::int64_t length = expr::length_of(text);
  if (length == 0) return text;
  if (from >= 0 && to >= 0) {
    if (from > length || to < from) return std::nullopt;
    return to == 0 ? text : text::substring(text, from, to);
  }
  if (from > 0 || to >= 0) return text;  // Kettle cuts nothing when the signs differ.
  if (from < -length || from < to) return std::nullopt;
  return text::substring(text, std::max<std::int64_t>(length + to, 0), length + from);
}

struct Cut : StringEdit {
  int from = 0, to = 0;

  void declare(Declaration& o) {
    declare_fields(o);
    o("cut_from", from, "Cut from", "The characters to skip; if negative, at the end.").injected_as("CUT_FROM");
    o("cut_to", to, "Cut to", "Where to stop; if negative, counted from the end.").injected_as("CUT_TO");
  }
};

class StringCut : public ProjectionStep {
 public:
  StringCut() : ProjectionStep("StringCut001") {}

 private:
  void declare(Declaration& o) override {
    o.list("fields/field", cuts_, "Fields", "Each line reads its field as it came in.");
  }
  FieldUse needs(const FieldUse& following) const override { return with_sources(following, cuts_); }

  void project(expr::Projection& fields) override {
    for (const Cut& line : cuts_) {
      const expr::Expr part =
          expr::call(cut, {line.original(fields), expr::integer(line.from), expr::integer(line.to)});
      line.store(fields, part, {.length = 100, .origin = context().name()});
    }
  }

  std::vector<Cut> cuts_;
};

const RegisterStep<StringCut> kType({
    .id = "StringCut",
    .name = "Strings cut",
    .category = "Transform",
    .help = "Keeps a part of a text, by position.",
});

}  // namespace
}  // namespace samovar
