#include <algorithm>

#include "engine/step.h"
#include "steps/field_format.h"
#include "steps/group/aggregation.h"
#include "steps/group/grouped_input.h"
#include "value/compare.h"
#include "value/compatible_printer.h"

namespace samovar {
namespace {

struct TargetField {
  std::string source, key, null_text;
  Field field;
  Aggregate function = Aggregate::LastRow;

  void declare(Declaration& o) {
    o("target_name", field.name, "Target field", "The new field.").names(Role::NewField).injected_as("TARGET_NAME");
    o("field_name", source, "Value field", "The field that has its value.").names(Role::Field).injected_as("NAME");
    o("key_value", key, "Key value", "The key of the rows that have it.").variables().injected_as("KEY_VALUE");
    declare_format(o, field,
                   {"target_type", "target_format", "target_length", "target_precision", "target_decimal_symbol",
                    "target_grouping_symbol", "target_currency_symbol"},
                   {"TARGET_TYPE", "TARGET_FORMAT", "TARGET_LENGTH", "TARGET_PRECISION", "TARGET_DECIMAL",
                    "TARGET_GROUP", "TARGET_CURRENCY"});
    o("target_null_string", null_text, "Null if", "A value that stands for NULL, in any case.");
    o.choice("target_aggregation_type", function,
             {{"-", Aggregate::LastRow},
              {"SUM", Aggregate::Sum},
              {"AVERAGE", Aggregate::Average},
              {"MIN", Aggregate::Min},
              {"MAX", Aggregate::Max},
              {"COUNT_ALL", Aggregate::CountRows},
              {"CONCAT_COMMA", Aggregate::CommaList},
              {"Minimum", Aggregate::Min},
              {"Maximum", Aggregate::Max},
              {"Number of Values", Aggregate::CountRows},
              {"Concatenate strings separated by ,", Aggregate::CommaList}},
             "Aggregation", "What to do with several such rows in a group. With none, the last wins.")
        .injected_as("TARGET_AGGREGATION");
  }
};

/// A target field, bound to the input.
struct Target {
  Target(const TargetField& option, const Schema& in)
      : option(&option), field(option.field), source(in.index_of(option.source)) {
    Field from = in[source];
    if (field.type == Type::None) field.type = from.type;
    if (option.function == Aggregate::CountRows) {
      converter.emplace(Field{.type = Type::Integer}, field.type);
      return;
    }
    if (sums(option.function) && !is_numeric(field.type) && !appends())
      throw Error("a {} cannot hold a sum or average; make it a number", name_of(field.type)).in_field(field.name);
    if (concatenates(option.function) && field.type != Type::String)
      throw Error("a {} cannot hold a list; make it a String", name_of(field.type)).in_field(field.name);
    if (!option.null_text.empty()) printer.emplace(from);
    if (is_temporal(field.type) && from.type == Type::String && !field.mask.empty()) from.mask = field.mask;
    if (from.type != field.type) converter.emplace(from, field.type);
  }

  /// Kettle's sum of texts joins them.
  bool appends() const { return option->function == Aggregate::Sum && field.type == Type::String; }

  Column values(const Batch& batch, const Rows& rows) const {
    if (option->function == Aggregate::CountRows) return {};
    if (batch.columns()[source].first_unreadable() != kNoRow) {
      for (const Row row : rows) batch.slice(row, 1).column(source);
    }
    Column column = batch.columns()[source].without_notes().take(rows);
    if (printer) column = without_null_text(column);
    if (!converter) return column;
    Rejects rejects;
    column = converter->convert(column, rejects);
    for (auto& [row, error] : rejects) throw error.at_row(batch.position(rows[row]));
    return column;
  }

  Column without_null_text(const Column& column) const {
    const Column texts = printer->print(column);
    Rows rows(column.size());
    for (Row row = 0; row < rows.size(); ++row)
      rows[row] = compare_text(texts.text(row), option->null_text, {.ignore_case = true}) == 0 ? kNoRow : row;
    return column.take(rows);
  }

  Column finished(const Column& results) const {
    if (option->function != Aggregate::CountRows) return results;
    Rejects rejects;
    Column converted = converter->convert(results, rejects);
    rejects.raise();
    return converted;
  }

  const TargetField* option;
  Field field;
  std::size_t source;
  std::optional<Printer> printer;
  std::optional<Converter> converter;
};

class Denormaliser : public Step {
  void declare(Declaration& o) override {
    o("key_field", key_field_, "Key field", "It says which target a row's value is for.").names(Role::Field);
    const auto declare_group = [](Declaration& item, std::string& name) {
      item("name", name, "Group field", "A field that the rows of a group share.").names(Role::Field);
    };
    o.list("group/field", group_fields_, declare_group, "Group fields", "Each group becomes one row.");
    o.list("fields/field", options_, "Target fields", "The fields to make.");
  }

  FieldUse needs(const FieldUse& following) const override {
    FieldUse use = FieldUse(following).add(key_field_);
    for (const std::string& name : group_fields_) use.add(name);
    for (const TargetField& option : options_) use.add(option.source);
    return use;
  }

  Schema fields(const InputFields& in) override {
    bind(in.main());
    return out_;
  }

  KeyFields bind(const Schema& in) {
    const Variables& variables = context().variables();
    null_is_zero_ = variables.is_on("KETTLE_AGGREGATION_ALL_NULLS_ARE_ZERO");
    key_ = in.index_of(key_field_);
    key_printer_.emplace(in[key_]);
    std::vector<Field> added;
    ColumnBuilder keys(Type::String);
    targets_.clear();
    rules_.clear();
    for (const TargetField& option : options_) {
      const Target& target = targets_.emplace_back(option, in);
      if (target.source == key_) throw Error("the key field cannot also hold the values").in_field(option.source);
      added.push_back(target.field);
      keys.add_text(option.key);
      rules_.push_back({.function = target.appends() ? Aggregate::Concatenate : option.function,
                        .subject = target.field,
                        .separator = target.appends() ? "" : ",",
                        .null_is_minimum = variables.is_on("KETTLE_AGGREGATION_MIN_NULL_IS_VALUED"),
                        .separates_empty_text = true});
    }
    const Column key_column = keys.finish();
    key_of_target_ = known_keys_.insert(Keys({&key_column, 1}, key_column.size()));
    kept_.clear();
    for (std::size_t i = 0; i < in.size(); ++i) {
      if (i != key_ && !std::ranges::contains(targets_, i, &Target::source)) kept_.push_back(i);
    }
    out_ = in.select(kept_).plus(added);
    return {in, group_fields_};
  }

  Task<> run(Hops& hops) override {
    GroupedInput input(hops, repeated_groups(context().variables()), [this](const Schema& in) { return bind(in); });
    std::optional<Accumulators> totals;
    while (const auto piece = co_await input.next()) {
      if (!totals) totals.emplace(rules_, null_is_zero_);
      add(*piece, *totals);
      if (!piece->closes) continue;
      const Rows lasts = piece->last_rows();
      std::vector<Column> columns;
      for (const std::size_t index : kept_) columns.push_back(piece->rows.columns()[index].take(lasts));
      const std::vector<Column> results = std::exchange(totals, std::nullopt)->results(0, lasts.size());
      for (std::size_t i = 0; i < results.size(); ++i) columns.push_back(targets_[i].finished(results[i]));
      hops.put({out_, std::move(columns), lasts.size()});
    }
  }

  void add(const Piece& piece, Accumulators& totals) const {
    const Column texts = key_printer_->print(piece.rows.column(key_));
    const Rows keys = known_keys_.find(Keys({&texts, 1}, texts.size()));
    std::vector<Rows> rows(known_keys_.size()), groups(known_keys_.size());
    for (Row row = 0; row < keys.size(); ++row) {
      if (keys[row] == kNoRow || texts.text(row).empty()) continue;
      rows[keys[row]].push_back(row);
      groups[keys[row]].push_back(piece.groups[row]);
    }
    for (std::size_t i = 0; i < targets_.size(); ++i) {
      const Row key = key_of_target_[i];
      totals[i].add(targets_[i].values(piece.rows, rows[key]), groups[key], piece.group_count());
    }
  }

  std::string key_field_;
  std::vector<std::string> group_fields_;
  std::vector<TargetField> options_;

  Schema out_;
  std::size_t key_ = 0;
  std::optional<CompatiblePrinter> key_printer_;
  KeyIndex known_keys_;
  Rows key_of_target_;
  std::vector<std::size_t> kept_;
  std::vector<Target> targets_;
  std::vector<AggregateRule> rules_;
  bool null_is_zero_ = false;
};

const RegisterStep<Denormaliser> kType({
    .id = "Denormaliser",
    .name = "Row denormaliser",
    .category = "Transform",
    .help = "Turns each group of rows into one row, with a field for each key.",
});

}  // namespace
}  // namespace samovar
