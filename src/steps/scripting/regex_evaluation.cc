#include "base/regex.h"
#include "engine/map_step.h"
#include "expr/comparison.h"
#include "expr/conversion.h"
#include "steps/transform/extracted_field.h"
#include "value/compare.h"

namespace samovar {
namespace {

using expr::Expr;

class RegexEvaluation : public MapStep {
  static constexpr std::string_view kFlagLetters = "ixsmud";

  void declare(Declaration& o) override {
    o("matcher", source_, "Field to evaluate", "The whole of its text must match.").names(Role::Field);
    o("script", pattern_, "Regular expression", "In Java's syntax.").names(Role::Script);
    o("usevar", uses_variables_, "Use variable substitution", "In the regular expression.");
    o("resultfieldname", result_, "Result field", "A Boolean: whether it matched.").names(Role::NewField).variables();
    o("allowcapturegroups", captures_, "Create fields for capture groups", "There must be one field for each group.");
    o("replacefields", replaces_, "Replace previous fields",
      "A field of the same name takes the value, and keeps its own where there is none.");
    o("caseinsensitive", flags_[0], "Case-insensitive", "For A to Z.");
    o("comment", flags_[1], "Permit comments", "White space, and lines from # on, are not part of the pattern.");
    o("dotall", flags_[2], "Dotall mode", "A dot matches line ends too.");
    o("multiline", flags_[3], "Multiline mode", "^ and $ match at each line.");
    o("unicode", flags_[4], "Unicode case folding", "Case-insensitive covers all alphabets.");
    o("unix", flags_[5], "Unix lines", "Only a line feed ends a line.");
    o.refuse("canoneq", "N", "Canonical equivalence", "Write both spellings of the accented letters in the pattern.");
    o.list("fields/field", groups_, "Capture group fields", "In the order of the groups.");
  }

  FieldUse needs(const FieldUse& following) const override { return FieldUse(following).add(source_); }

  void start() override { regex(); }

  Regex regex() const {
    std::string flags;
    for (std::size_t i = 0; i < flags_.size(); ++i) flags += flags_[i] ? fmt::format("(?{})", kFlagLetters[i]) : "";
    return Regex(flags + (uses_variables_ ? context().variables().substitute(pattern_) : pattern_));
  }

  /// The slots after the incoming fields hold whether the text matched, and then the groups.
  Schema bind(const Schema& in) override {
    regex_ = regex();
    if (!captures_) groups_.clear();
    if (result_.empty() && !captures_) throw Error("name the result field, or create fields for capture groups");
    if (captures_ && groups_.size() != regex_->group_count()) {
      throw Error("the regular expression has {} capture groups, but there are {} fields for them",
                  regex_->group_count(), groups_.size());
    }
    const expr::Operand source = expr::field_of(in, source_);
    text_ = expr::converted(source, Type::String);
    out_ = in;
    results_.clear();
    if (!result_.empty())
      store({.name = result_, .type = Type::Boolean, .origin = context().name()}, expr::slot(in.size(), Type::Boolean));
    for (std::size_t i = 0; i < groups_.size(); ++i) {
      const Field field = groups_[i].made_by(context().name());
      if (field.name.empty()) continue;
      Expr piece = expr::slot(in.size() + 1 + i, Type::String), untouched = expr::null(field.type);
      if (replaces_ && in.find(field.name)) {
        const expr::Operand old = expr::field_of(in, field.name);
        untouched = expr::converted(old, field.type);
        piece = coalesce(
            piece, expr::converted(old.field.type == field.type ? expr::Operand{field, old.value} : old, Type::String));
      }
      store(field, if_else(expr::counts_as_null(source.value), untouched, groups_[i].read(piece)));
    }
    return out_;
  }

  void store(Field field, const Expr& value) {
    const std::size_t index = replaces_ ? out_.find(field.name).value_or(out_.size()) : out_.size();
    if (index < out_.size()) field.name = out_[index].name;
    out_ = index < out_.size() ? out_.replacing(index, field) : out_.plus(field);
    results_.emplace_back(index, value);
  }

  std::vector<Column> match(const Column& texts) const {
    std::vector<ColumnBuilder> builders;
    for (std::size_t i = 0; i <= groups_.size(); ++i)
      builders.emplace_back(i == 0 ? Type::Boolean : Type::String, texts.size());
    Regex::Matcher matcher(*regex_);
    for (std::size_t row = 0; row < texts.size(); ++row) {
      const bool matched = !counts_as_null(texts, row) && matcher.matches(texts.text(row));
      builders[0].add_boolean(matched);
      for (std::size_t i = 1; i <= groups_.size(); ++i) {
        const auto group = matched ? matcher.group(i) : std::nullopt;
        group ? builders[i].add_text(*group) : builders[i].add_null();
      }
    }
    std::vector<Column> columns;
    std::ranges::transform(builders, std::back_inserter(columns), &ColumnBuilder::finish);
    return columns;
  }

  Batch map(const Batch& in, Rejects& rejects) const override {
    const std::vector<Column> found = match(expr::broadcast(text_.evaluate(expr::Frame(in, rejects)), in.rows()));
    std::vector<Column> columns = in.columns();
    columns.resize(out_.size());
    Rejects failures;
    for (const auto& [index, value] : results_)
      columns[index] = expr::broadcast(value.evaluate(expr::Frame(in, failures, found)), in.rows());
    for (const auto& [row, error] : failures) rejects.add(row, Error(error.describe()).with_code("REGEX001"));
    return {out_, std::move(columns), in.rows()};
  }

  std::string source_, pattern_, result_;
  bool uses_variables_ = false, captures_ = false, replaces_ = false;
  std::array<bool, kFlagLetters.size()> flags_{};
  std::vector<ExtractedField> groups_;

  std::optional<Regex> regex_;
  Expr text_;
  std::vector<std::pair<std::size_t, Expr>> results_;  ///< Each with its place in `out_`.
  Schema out_;
};

const RegisterStep<RegexEvaluation> kType({
    .id = "RegexEval",
    .name = "Regex evaluation",
    .category = "Scripting",
    .help = "Tests a field against a regular expression, and makes fields of its groups.",
});

}  // namespace
}  // namespace samovar
