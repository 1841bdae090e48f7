#include <absl/container/flat_hash_map.h>

#include "engine/map_step.h"
#include "steps/constant_value.h"
#include "value/convert.h"
#include "value/java_number.h"
#include "value/text.h"

namespace samovar {
namespace {

struct Mapping {
  std::string source, target;

  void declare(Declaration& o) {
    o("source_value", source, "Source value", "The value to look for. Empty matches NULL.").injected_as("SOURCE");
    o("target_value", target, "Target value", "What it becomes. Empty is NULL.").injected_as("TARGET");
  }
};

/// Integers, Numbers and Dates are matched as Java prints them, whatever their masks.
Column texts_to_match(const Column& values, const Printer& printer) {
  if (values.type() != Type::Number) return printer.print(values);
  ColumnBuilder texts(Type::String, values.size());
  for (std::size_t row = 0; row < values.size(); ++row)
    texts.add_text(values.is_null(row) ? "" : java_string(values.values<double>()[row]));
  return texts.finish();
}

Printer matching_printer(const Field& field) {
  if (field.type == Type::Integer) return Printer({.type = field.type, .mask = "0"});
  if (field.type == Type::Number) return Printer({.type = field.type});
  if (field.type == Type::Date) return Printer({.type = field.type, .mask = "yyyy/MM/dd HH:mm:ss.SSS"});
  return Printer(field);
}

class ValueMapper : public MapStep {
  void declare(Declaration& o) override {
    o("field_to_use", field_, "Field to use", "The field whose values are mapped.")
        .names(Role::Field)
        .injected_as("FIELDNAME");
    o("target_field", target_field_, "Target field",
      "A new String field for the result. With none, the field is overwritten.")
        .names(Role::NewField)
        .injected_as("TARGET_FIELDNAME");
    o("non_match_default", default_, "Default upon non-matching", "The result for other values, though not for NULL.")
        .injected_as("NON_MATCH_DEFAULT");
    o.list("fields/field", mappings_, "Field values", "Of two equal source values, the later counts.");
  }

  FieldUse needs(const FieldUse& following) const override { return FieldUse(following).add(field_); }

  Schema bind(const Schema& in) override {
    if (std::ranges::count(mappings_, "", &Mapping::source) > 1) throw Error("only one source value may be empty");
    index_ = in.index_of(field_);
    printer_ = matching_printer(in[index_]);
    const Field result = overwrites() ? Field{.name = in[index_].name, .type = in[index_].type} : added();
    out_ = overwrites() ? in : in.plus(result);

    ColumnBuilder targets(result.type);
    targets_by_source_.clear();
    misfits_.clear();
    const auto add_target = [&](const std::string& text) {
      const auto row = static_cast<Row>(targets.size());
      try {
        targets.add(text.empty() || result.type == Type::None ? Value() : value_from_text(result, text));
      } catch (const Error& error) {
        misfits_.emplace(row, error);
        targets.add_null();
      }
      return row;
    };
    targets_by_source_[""] = kNoRow;
    for (const auto& [source, target] : mappings_) targets_by_source_[source] = add_target(target);
    default_row_ = default_.empty() ? kNoRow : add_target(default_);
    targets_ = targets.finish();
    return out_;
  }

  bool overwrites() const { return target_field_.empty(); }

  Field added() const {
    std::size_t longest = text::length(default_);
    for (const Mapping& mapping : mappings_) longest = std::max(longest, text::length(mapping.target));
    return {.name = target_field_,
            .type = Type::String,
            .length = longest == 0 ? -1 : static_cast<int>(longest),
            .origin = context().name()};
  }

  Batch map(const Batch& in, Rejects& rejects) const override {
    const Column values = in.column(index_).without_notes();
    const Column texts = texts_to_match(values, *printer_);
    Rows targets(in.rows());
    for (Row row = 0; row < in.rows(); ++row) {
      const auto found = targets_by_source_.find(texts.text(row));
      targets[row] = found == targets_by_source_.end() ? default_row_ : found->second;
      if (!misfits_.empty() && misfits_.contains(targets[row])) rejects.add(row, misfits_.at(targets[row]));
    }
    if (!overwrites()) return in.plus(out_, targets_.take(targets));
    std::vector<Column::Pick> picks(in.rows());
    for (Row row = 0; row < in.rows(); ++row)
      picks[row] = targets[row] == kNoRow ? Column::Pick{0, row} : Column::Pick{1, targets[row]};
    std::vector<Column> columns = in.columns();
    columns[index_] = Column::gather(std::array{values, targets_}, picks);
    return {out_, std::move(columns), in.rows()};
  }

  std::string field_, target_field_, default_;
  std::vector<Mapping> mappings_;

  Schema out_;
  std::size_t index_ = 0;
  std::optional<Printer> printer_;
  Column targets_;
  absl::flat_hash_map<std::string, Row> targets_by_source_;
  Row default_row_ = kNoRow;
  std::map<Row, Error> misfits_;  ///< Targets that are not of the field's type, which fail the rows that reach them.
};

const RegisterStep<ValueMapper> kType({
    .id = "ValueMapper",
    .name = "Value mapper",
    .category = "Transform",
    .help = "Replaces a field's values by a list.",
});

}  // namespace
}  // namespace samovar
