#include <algorithm>

#include "engine/map_step.h"
#include "expr/conversion.h"
#include "steps/transform/extracted_field.h"

namespace samovar {
namespace {

struct Part : ExtractedField {
  std::string id;
  bool removes_id = false;

  void declare(Declaration& o) {
    ExtractedField::declare(o);
    o("id", id, "ID", "If the first field has one, each takes the piece that starts with its ID.").injected_as("ID");
    o("idrem", removes_id, "Remove ID", "Leaves the ID out of the value.").injected_as("REMOVE_ID");
  }
};

class SplitFields : public MapStep {
  void declare(Declaration& o) override {
    o("splitfield", source_, "Field to split", "A String field, which the new ones replace.")
        .names(Role::Field)
        .injected_as("FIELD_TO_SPLIT");
    o("delimiter", delimiter_, "Delimiter", "The text between the pieces.").variables().injected_as("DELIMITER");
    o("enclosure", enclosure_, "Enclosure", "A delimiter between two of these does not split. They stay in the value.")
        .variables()
        .injected_as("ENCLOSURE");
    o.list("fields/field", parts_, "Fields", "One for each piece; further pieces are dropped.");
  }

  FieldUse needs(const FieldUse& following) const override { return FieldUse(following).add(source_); }

  Schema bind(const Schema& in) override {
    const expr::Operand source = expr::field_of(in, source_);
    if (source.field.type != Type::String) throw Error("the field {} is not a String", shown(source_));
    if (parts_.empty()) throw Error("name at least one field for the pieces");
    text_ = expr::converted(source, Type::String);
    removes_enclosure_ = context().variables().is_on("KETTLE_SPLIT_FIELDS_REMOVE_ENCLOSURE");
    place_ = in.index_of(source_);

    values_.clear();
    Schema all = in;
    for (const Part& part : parts_) {
      const Field field = part.made_by(context().name());
      all = values_.empty() ? all.replacing(place_, field) : all.plus(field);
      values_.push_back(part.read(expr::slot(in.size() + values_.size(), Type::String)));
    }
    std::vector<Field> fields = all.to_vector();
    std::rotate(fields.begin() + place_ + 1, fields.begin() + in.size(), fields.end());
    return out_ = Schema(std::move(fields));
  }

  /// False if an enclosure is never closed.
  bool split(std::string_view text, std::vector<std::string_view>& pieces) const {
    const auto is_at = [&](std::size_t at, std::string_view symbol) {
      return !symbol.empty() && text.substr(at).starts_with(symbol);
    };
    bool is_enclosed = false;
    for (std::size_t start = 0, at = 0; at <= text.size();) {
      if (at == text.size() || (!is_enclosed && is_at(at, delimiter_))) {
        pieces.push_back(unwrapped(text.substr(start, at - start)));
        start = at += std::max<std::size_t>(delimiter_.size(), 1);
      } else if (is_at(at, enclosure_)) {
        is_enclosed = !is_enclosed;
        at += enclosure_.size();
      } else {
        ++at;
      }
    }
    return !is_enclosed;
  }

  std::string_view unwrapped(std::string_view piece) const {
    const std::size_t size = enclosure_.size();
    const bool is_wrapped =
        removes_enclosure_ && piece.size() >= 2 * size && piece.starts_with(enclosure_) && piece.ends_with(enclosure_);
    return is_wrapped ? piece.substr(size, piece.size() - 2 * size) : piece;
  }

  std::string_view piece_for(std::size_t index, std::span<const std::string_view> pieces) const {
    if (parts_.front().id.empty()) return index < pieces.size() ? pieces[index] : "";
    const Part& part = parts_[index];
    const auto found = std::ranges::find_if(pieces, [&](std::string_view piece) { return piece.starts_with(part.id); });
    return found == pieces.end() ? "" : found->substr(part.removes_id ? part.id.size() : 0);
  }

  Batch map(const Batch& in, Rejects& rejects) const override {
    const Column texts = text_.evaluate(expr::Frame(in, rejects));
    std::vector<ColumnBuilder> builders;
    for (std::size_t i = 0; i < parts_.size(); ++i) builders.emplace_back(Type::String, in.rows());
    std::vector<std::string_view> pieces;
    for (std::size_t row = 0; row < in.rows(); ++row) {
      pieces.clear();
      if (!split(texts.text(row), pieces)) {
        rejects.add(row, Error("{} opens the enclosure {} and never closes it. Kettle would drop the rest; correct the "
                               "value or clear the enclosure",
                               shown(texts.text(row)), enclosure_)
                             .in_field(source_));
      }
      for (std::size_t i = 0; i < parts_.size(); ++i) {
        const std::string_view piece = piece_for(i, pieces);
        piece.empty() ? builders[i].add_null() : builders[i].add_text(piece);
      }
    }
    std::vector<Column> raw, columns = in.columns();
    std::ranges::transform(builders, std::back_inserter(raw), &ColumnBuilder::finish);
    columns.erase(columns.begin() + place_);
    for (std::size_t i = 0; i < values_.size(); ++i)
      columns.insert(columns.begin() + place_ + i, values_[i].evaluate(expr::Frame(in, rejects, raw)));
    return {out_, std::move(columns), in.rows()};
  }

  std::string source_, delimiter_, enclosure_;
  std::vector<Part> parts_;

  bool removes_enclosure_ = false;
  std::size_t place_ = 0;
  expr::Expr text_;
  std::vector<expr::Expr> values_;
  Schema out_;
};

const RegisterStep<SplitFields> kType({
    .id = "FieldSplitter",
    .name = "Split fields",
    .category = "Transform",
    .help = "Replaces a text field by typed fields for its pieces.",
});

}  // namespace
}  // namespace samovar
