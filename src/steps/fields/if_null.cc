#include <expected>

#include "engine/map_step.h"
#include "steps/constant_value.h"
#include "value/compare.h"

namespace samovar {
namespace {

struct Replacement {
  std::string text, mask;
  bool empty_string = false;
};

struct FieldReplacement : Replacement {
  std::string name;

  void declare(Declaration& o) {
    o("name", name, "Field", "The field whose NULLs are replaced.").names(Role::Field).injected_as("FIELD_NAME");
    o("value", text, "Replace by value", "The new value.").variables().injected_as("REPLACE_VALUE");
    o("mask", mask, "Conversion mask", "The mask that reads it; by default the field's.")
        .variables()
        .injected_as("REPLACE_MASK");
    o("set_empty_string", empty_string, "Set empty string", "Uses an empty String instead.")
        .injected_as("SET_EMPTY_STRING");
  }
};

struct TypeReplacement : Replacement {
  Type type = Type::None;

  void declare(Declaration& o) {
    o("name", type, "Type", "The type whose NULLs are replaced.").injected_as("TYPE_NAME");
    o("value", text, "Replace by value", "The new value.").variables().injected_as("TYPE_REPLACE_VALUE");
    o("mask", mask, "Conversion mask", "The mask that reads it; by default the field's.")
        .variables()
        .injected_as("TYPE_REPLACE_MASK");
    o("set_type_empty_string", empty_string, "Set empty string", "Uses an empty String instead.")
        .injected_as("SET_TYPE_EMPTY_STRING");
  }
};

class IfNull : public MapStep {
  /// A value that does not suit its field is an error only for the rows that need it.
  struct Fill {
    std::size_t index;
    std::expected<Column, Error> value;
  };

  void declare(Declaration& o) override {
    o("replaceAllByValue", all_.text, "Replace by value", "The new value for all fields.")
        .variables()
        .injected_as("REPLACE_ALL_BY_VALUE");
    o("replaceAllMask", all_.mask, "Mask (Date)", "The mask that reads it for Dates.")
        .variables()
        .injected_as("REPLACE_ALL_MASK");
    o("setEmptyStringAll", all_.empty_string, "Set empty string", "Uses an empty String instead.")
        .injected_as("SET_EMPTY_STRING_ALL");
    o("selectFields", by_field_, "Select fields", "Replaces only in the listed fields.").injected_as("SELECT_FIELDS");
    o("selectValuesType", by_type_, "Select value type", "Replaces only in fields of the listed types.")
        .injected_as("SELECT_VALUES_TYPE");
    o.list("valuetypes/valuetype", types_, "Value types", "The new value for each type.");
    o.list("fields/field", fields_, "Fields", "The new value for each field.");
  }

  FieldUse needs(const FieldUse& following) const override {
    if (!by_field_) return FieldUse::all();
    FieldUse use = following;
    for (const FieldReplacement& field : fields_) use.add(field.name);
    return use;
  }

  Schema bind(const Schema& in) override {
    fills_.clear();
    if (by_field_ ? fields_.empty() : by_type_ && types_.empty())
      throw Error("it is set to replace only in the listed {}, but lists none", by_field_ ? "fields" : "types");
    if (by_field_) {
      for (const FieldReplacement& field : fields_) add_fill(in, in.index_of(field.name), field);
      return in;
    }
    for (std::size_t i = 0; i < in.size(); ++i) {
      const bool is_date = is_temporal(in[i].type);
      if (!by_type_) {
        add_fill(in, i, {all_.text, is_date ? all_.mask : "", all_.empty_string && !is_date});
      } else if (const auto found = std::ranges::find_last(types_, in[i].type, &TypeReplacement::type)) {
        add_fill(in, i, found.front());
      }
    }
    return in;
  }

  void add_fill(const Schema& in, std::size_t index, const Replacement& replacement) {
    Field field = in[index];
    if (field.type == Type::None) return;
    if (!replacement.mask.empty()) field.mask = replacement.mask;
    try {
      Value value;
      if (!replacement.text.empty() && !replacement.empty_string) value = value_from_text(field, replacement.text);
      fills_.push_back(
          {index, Column::repeat(field.type, replacement.empty_string ? empty_value(field.type) : value, 1)});
    } catch (Error& error) {
      fills_.push_back({index, std::unexpected(error.with_code("IFNULL001"))});
    }
  }

  Batch map(const Batch& in, Rejects& rejects) const override {
    std::vector<Column> columns = in.columns();
    std::vector<Column::Pick> picks(in.rows());
    for (const auto& [index, value] : fills_) {
      if (columns[index].first_unreadable() != kNoRow) in.column(index);  // It raises the reader's error.
      const Column& column = columns[index];
      const bool empty_counts = empty_is_null(column.type());
      if (!column.may_have_nulls() && !empty_counts) continue;
      bool any = false;
      for (Row row = 0; row < in.rows(); ++row) {
        const bool missing = column.is_null(row) || (empty_counts && column.text(row).empty());
        picks[row] = missing ? Column::Pick{1, 0} : Column::Pick{0, row};
        any |= missing;
        if (missing && !value) rejects.add(row, value.error());
      }
      if (any && value) columns[index] = Column::gather(std::array{column, *value}, picks);
    }
    return {in.schema(), std::move(columns), in.rows()};
  }

  Replacement all_;
  bool by_field_ = false, by_type_ = false;
  std::vector<FieldReplacement> fields_;
  std::vector<TypeReplacement> types_;
  std::vector<Fill> fills_;
};

const RegisterStep<IfNull> kType({
    .id = "IfNull",
    .name = "If field value is null",
    .category = "Utility",
    .help = "Replaces NULLs with a value: in all fields, in fields of some types, or in some fields.",
});

}  // namespace
}  // namespace samovar
