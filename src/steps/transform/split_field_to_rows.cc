#include "base/regex.h"
#include "engine/step.h"
#include "expr/conversion.h"
#include "value/default_mask.h"

namespace samovar {
namespace {

class SplitFieldToRows : public Step {
  void declare(Declaration& o) override {
    o("splitfield", source_, "Field to split", "A String field.")
        .names(Role::Field)
        .variables()
        .injected_as("FIELD_TO_SPLIT");
    o("delimiter", delimiter_, "Delimiter", "The text between the pieces.").variables().injected_as("DELIMITER");
    o("delimiter_is_regex", is_regex_, "Delimiter is a regular expression", "Otherwise it is plain text.")
        .injected_as("DELIMITER_IS_REGEX");
    o("newfield", piece_field_, "New field", "It takes the piece.").names(Role::NewField).injected_as("NEW_FIELD_NAME");
    o("rownum", is_numbered_, "Include row number", "Numbers the pieces from 1.").injected_as("INCLUDE_ROWNUM");
    o("rownum_field", number_field_, "Row number field", "It takes the number.")
        .names(Role::NewField)
        .variables()
        .injected_as("ROWNUM_FIELD_NAME");
    o("resetrownumber", restarts_, "Reset row number", "Starts again at each incoming row.")
        .injected_as("RESET_ROWNUM");
  }

  FieldUse needs(const FieldUse& following) const override { return FieldUse(following).add(source_); }
  Schema fields(const InputFields& in) override { return output(in.main()); }

  Schema output(const Schema& in) const {
    if (in[in.index_of(source_)].type != Type::String) throw Error("the field {} is not a String", shown(source_));
    std::vector added = {new_field(piece_field_, Type::String)};
    if (is_numbered_) added.push_back(new_field(number_field_, Type::Integer, 10, 0));
    for (Field& field : added) {
      if (field.name.empty()) throw Error("a new field has no name");
      field.origin = context().name();
    }
    return in.plus(added);
  }

  Task<> run(Hops& hops) override {
    const Regex delimiter(is_regex_ ? delimiter_ : Regex::quote(delimiter_));
    std::int64_t number = 0;
    while (auto batch = co_await hops.input().next()) {
      const Schema out = output(batch->schema());
      Rejects none;
      const Column texts =
          expr::converted(expr::field_of(batch->schema(), source_), Type::String).evaluate(expr::Frame(*batch, none));
      Rows sources;
      ColumnBuilder pieces(Type::String), numbers(Type::Integer);
      // Each piece repeats its whole row, so a long text must not be repeated a full batch of times.
      std::size_t bytes = 0;
      const auto finish = [&] {
        const std::array added = {pieces.finish(), numbers.finish()};
        bytes = 0;
        return batch->take(std::exchange(sources, {})).plus(out, std::span(added).first(is_numbered_ ? 2 : 1));
      };
      for (Row row = 0; row < batch->rows(); ++row) {
        if (restarts_) number = 0;
        for (const std::string_view piece : delimiter.split(texts.text(row), -1)) {
          sources.push_back(row);
          pieces.add_text(piece);
          numbers.add_integer(++number);
          bytes += texts.text(row).size();
          if (sources.size() == batch_rows() || bytes > kBatchBytes) co_await hops.send(finish());
        }
      }
      hops.put(finish());
    }
  }

  static constexpr std::size_t kBatchBytes = 8 << 20;

  std::string source_, delimiter_, piece_field_, number_field_;
  bool is_regex_ = false, is_numbered_ = false, restarts_ = false;
};

const RegisterStep<SplitFieldToRows> kType({
    .id = "SplitFieldToRows3",
    .name = "Split field to rows",
    .category = "Transform",
    .help = "Repeats a row for each piece of a text.",
});

}  // namespace
}  // namespace samovar
