#include <numeric>
#include <set>

#include "base/ascii.h"
#include "engine/map_step.h"
#include "steps/field_format.h"
#include "value/compare.h"
#include "value/convert.h"
#include "value/default_mask.h"

namespace samovar {
namespace {

/// As a length or precision: leave it as it is.
constexpr int kUnchanged = -2;

struct Selection {
  std::string name, rename;
  int length = kUnchanged, precision = kUnchanged;

  void declare(Declaration& o) {
    o("name", name, "Field", "The field to keep.").names(Role::Field).injected_as("FIELD_NAME");
    o("rename", rename, "Rename to", "Its new name.").names(Role::NewField).injected_as("FIELD_RENAME");
    o("length", length, "Length", "Its new length; -2 leaves it.").injected_as("FIELD_LENGTH");
    o("precision", precision, "Precision", "Its new precision; -2 leaves it.").injected_as("FIELD_PRECISION");
  }
  const std::string& new_name() const { return rename.empty() ? name : rename; }
};

struct Change {
  std::string name, storage;
  Field to{.length = kUnchanged, .precision = kUnchanged};

  void declare(Declaration& o) {
    // The field may be one that this step has just renamed, so it has no role.
    o("name", name, "Field", "The field to change.").injected_as("META_NAME");
    o("rename", to.name, "Rename to", "Its new name.").names(Role::NewField).injected_as("META_RENAME");
    declare_format(
        o, to,
        {"type", "conversion_mask", "length", "precision", "decimal_symbol", "grouping_symbol", "currency_symbol"},
        {"META_TYPE", "META_CONVERSION_MASK", "META_LENGTH", "META_PRECISION", "META_DECIMAL", "META_GROUPING",
         "META_CURRENCY"});
    o("date_format_lenient", to.lenient_date, "Date format lenient",
      "Reads 31 April as 1 May, and ignores trailing text.")
        .injected_as("META_DATE_FORMAT_LENIENT");
    o("date_format_locale", to.date_locale, "Date locale", "The language of month and day names, such as de_DE.")
        .injected_as("META_DATE_FORMAT_LOCALE");
    o("date_format_timezone", to.time_zone, "Date time zone", "The zone of dates as text, such as Europe/Madrid.")
        .injected_as("META_DATE_FORMAT_TIMEZONE");
    o("lenient_string_to_number", to.lenient_number, "Lenient number conversion", "Ignores text after a number.")
        .injected_as("META_LENIENT_STRING_TO_NUMBER");
    o("encoding", to.encoding, "Encoding", "The encoding between String and Binary.").injected_as("META_ENCODING");
    o("storage_type", storage, "Binary to normal",
      "With 'normal', a lazily read field forgets its spelling in the file.")
        .injected_as("META_STORAGE_TYPE");
  }

  /// `field` with this format, by which it is converted and from then on printed.
  Field formatted(Field field) const {
    for (const auto option :
         {&Field::mask, &Field::encoding, &Field::decimal_symbol, &Field::grouping_symbol, &Field::currency_symbol}) {
      if (!(to.*option).empty()) field.*option = to.*option;
    }
    for (const auto option : {&Field::date_locale, &Field::time_zone}) field.*option = to.*option;
    for (const auto option : {&Field::lenient_date, &Field::lenient_number}) field.*option = to.*option;
    return field;
  }
};

/// What becomes of one outgoing column's values.
struct Treatment {
  std::size_t column;
  std::string field;
  std::optional<Converter> converter;
};

template <class Names>
void refuse_repeats(const Names& names, std::string_view list) {
  std::set<std::string_view> seen;
  for (const std::string& name : names) {
    if (!seen.insert(name).second) throw Error("{} is listed twice under '{}'", shown(name), list);
  }
}

class SelectValues : public MapStep {
  void declare(Declaration& o) override {
    o.list("fields/field", selections_, "Select & Alter", "The fields to keep, in order. With none, all are kept.");
    o("fields/select_unspecified", keep_others_, "Include unspecified fields",
      "Keeps the other fields too, sorted by name.")
        .injected_as("SELECT_UNSPECIFIED");
    const auto declare_removal = [](Declaration& o, std::string& name) {
      o("name", name, "Field", "The field to remove.").injected_as("REMOVE_NAME");
    };
    o.list("fields/remove", removals_, declare_removal, "Remove", "The fields to remove after that.");
    o.list("fields/meta", changes_, "Meta-data", "Changes of type and format, which come last.");
  }

  FieldUse needs(const FieldUse& following) const override {
    FieldUse use = selections_.empty() || keep_others_ ? following : FieldUse();
    for (const Selection& selection : selections_) use.add(selection.name);
    for (const Change& change : changes_) use.add(change.name);
    return use;
  }

  void start() override {
    if (selections_.empty() && removals_.empty() && changes_.empty())
      throw Error("it lists no field to select, remove or change");
  }

  Schema bind(const Schema& in) override {
    refuse_repeats(selections_ | std::views::transform(&Selection::new_name), "Select & Alter");
    refuse_repeats(removals_, "Remove");
    refuse_repeats(changes_ | std::views::transform(&Change::name), "Meta-data");
    select(in);
    for (const std::string& name : removals_) remove(name);
    treatments_.clear();
    const Schema before = out_;
    for (const Change& change : changes_) apply(change, before.index_of(change.name));
    return out_;
  }

  void select(const Schema& in) {
    sources_.clear();
    std::vector<Field> fields;
    for (const Selection& selection : selections_) {
      sources_.push_back(in.index_of(selection.name));
      Field& field = fields.emplace_back(in[sources_.back()]);
      alter(field, selection.rename, selection.length, selection.precision);
    }
    if (selections_.empty() || keep_others_) {
      for (const std::size_t index : unselected(in)) {
        sources_.push_back(index);
        fields.push_back(in[index]);
      }
    }
    out_ = Schema().plus(fields);
  }

  std::vector<std::size_t> unselected(const Schema& in) const {
    std::vector<std::size_t> indexes(in.size());
    std::iota(indexes.begin(), indexes.end(), 0);
    if (selections_.empty()) return indexes;
    std::erase_if(indexes, [&](std::size_t index) {
      return std::ranges::any_of(selections_,
                                 [&](const Selection& one) { return same_name(one.name, in[index].name); });
    });
    std::ranges::stable_sort(indexes,
                             [&](std::size_t a, std::size_t b) { return compare_text(in[a].name, in[b].name) < 0; });
    return indexes;
  }

  void remove(const std::string& name) {
    const auto index = static_cast<std::ptrdiff_t>(out_.index_of(name));
    std::vector<Field> fields = out_.to_vector();
    fields.erase(fields.begin() + index);
    sources_.erase(sources_.begin() + index);
    out_ = Schema(std::move(fields));
  }

  void alter(Field& field, const std::string& name, int length, int precision) const {
    const bool renames = !name.empty() && name != field.name;
    if (renames) field.name = name;
    if (length != kUnchanged) field.length = length;
    if (precision != kUnchanged) field.precision = precision;
    if (renames || length != kUnchanged || precision != kUnchanged) field.origin = context().name();
  }

  void apply(const Change& change, std::size_t index) {
    const Field before = out_[index], source = change.formatted(before);
    const bool converts = change.to.type != Type::None && change.to.type != before.type;
    Field after = converts ? change.formatted(retyped(before, change.to.type)) : source;
    alter(after, change.to.name, change.to.length, change.to.precision);
    if (!change.to.mask.empty() || !change.storage.empty() || !change.to.encoding.empty() ||
        !(change.to.decimal_symbol + change.to.grouping_symbol + change.to.currency_symbol).empty())
      after.origin = context().name();
    if (out_.find(after.name).value_or(index) != index) after.name = out_.plus(after).fields().back().name;
    if (converts) {
      treatments_.push_back({index, after.name, Converter(source, after.type)});
    } else if (source != before || ascii::equal_ignoring_case(change.storage, "normal")) {
      treatments_.push_back({index, after.name, std::nullopt});
    }
    out_ = out_.replacing(index, std::move(after));
  }

  /// The new type inherits the old one's mask, symbols and size.
  Field retyped(Field field, Type type) const {
    if (context().variables().is_on("KETTLE_COMPATIBILITY_SELECT_VALUES_TYPE_CHANGE_USES_TYPE_DEFAULTS"))
      return new_field(field.name, type);
    field.precision = precision_of(field);
    field.type = type;
    field.currency_symbol.clear();
    field.padded = false;
    return field;
  }

  Batch map(const Batch& in, Rejects& rejects) const override {
    std::vector<Column> columns;
    columns.reserve(sources_.size());
    for (const std::size_t source : sources_) columns.push_back(in.columns()[source]);
    for (const auto& [column, field, converter] : treatments_) {
      const Column values = in.column(sources_[column]).without_notes();
      Rejects misfits;
      columns[column] = converter ? converter->convert(values, misfits) : values;
      for (const auto& [row, error] : misfits)
        rejects.add(row, Error(error.message()).in_field(field).with_code("SELECT001"));
    }
    return {out_, std::move(columns), in.rows()};
  }

  std::vector<Selection> selections_;
  bool keep_others_ = false;
  std::vector<std::string> removals_;
  std::vector<Change> changes_;

  Schema out_;
  std::vector<std::size_t> sources_;  ///< For each outgoing field, the incoming one.
  std::vector<Treatment> treatments_;
};

const RegisterStep<SelectValues> kType({
    .id = "SelectValues",
    .name = "Select values",
    .category = "Transform",
    .help = "Selects, orders, renames and removes fields, and changes their types and formats.",
});

}  // namespace
}  // namespace samovar
