#include <algorithm>
#include <optional>

#include "base/ascii.h"
#include "engine/map_step.h"
#include "steps/constant_value.h"
#include "value/convert.h"

namespace samovar {
namespace {

/// Kettle reads all Number constants with one format and all Dates with another, so that a field without a mask or
/// symbol takes it from the field above. The other types ignore their format.
class ConstantReader {
 public:
  Value read(const Field& field, const std::string& text) {
    switch (field.type) {
      case Type::Number: return read_on(numbers_, field, text);
      case Type::Date: return read_on(dates_, field, text);
      case Type::Boolean:
        return Value::boolean(ascii::equal_ignoring_case(text, "Y") || ascii::equal_ignoring_case(text, "true"));
      case Type::Integer:
        if (const auto value = ascii::integer(text)) return Value::integer(*value);
        throw Error("{} is not an Integer: write it in plain digits", shown(text)).in_field(field.name);
      case Type::BigNumber:
        if (const auto value = Decimal::parse(text)) return Value::big_number(*value);
        throw Error("{} is not a BigNumber: write it in plain digits, with . for decimals", shown(text))
            .in_field(field.name);
      default: return value_from_text(field, text);
    }
  }

 private:
  /// Kettle reads these dates leniently, so hh without AM or PM also takes the hours 0 and 13 to 23.
  static std::optional<Value> by_full_clock(Field format, std::string_view text) {
    if (format.type != Type::Date || format.mask.contains('a')) return std::nullopt;
    std::ranges::replace(format.mask, 'h', 'H');
    ColumnBuilder date(Type::Date);
    return Parser(format).parse(text, date) ? std::optional(date.finish().at(0)) : std::nullopt;
  }

  static Value read_on(Field& format, const Field& field, std::string_view text) {
    for (const auto option :
         {&Field::name, &Field::mask, &Field::decimal_symbol, &Field::grouping_symbol, &Field::currency_symbol}) {
      if (!(field.*option).empty()) format.*option = field.*option;
    }
    try {
      return Parser(format).parse(text);
    } catch (const Error& error) {
      if (const auto date = by_full_clock(format, text)) return *date;
      throw Error("{}. In this step Kettle would use what it could read of it; correct the Value or the Format",
                  error.message())
          .in_field(field.name);
    }
  }

  Field numbers_{.type = Type::Number, .trim = Trim::Right};
  Field dates_{.type = Type::Date, .mask = "M/d/yy h:mm a"};
};

class AddConstants : public MapStep {
  void declare(Declaration& o) override { o.list("fields/field", listed_, "Fields", "The fields to add."); }

  FieldUse needs(const FieldUse& following) const override { return following; }

  void start() override {
    ConstantReader reader;
    for (const auto& [field, text, empty_string] : listed_) {
      if (field.name.empty()) continue;
      const Field added = added_for(field);
      constants_.add(added, empty_string ? empty_value(added.type) : text.empty() ? Value() : reader.read(field, text));
    }
  }

  /// The symbols serve only to read the value.
  Field added_for(const Field& listed) const {
    return {.name = listed.name,
            .type = listed.type == Type::None ? Type::String : listed.type,
            .length = listed.length,
            .precision = listed.precision,
            .mask = listed.mask,
            .origin = context().name()};
  }

  Schema bind(const Schema& in) override {
    std::vector<Field> added;
    for (const ConstantField& constant : listed_) {
      if (!constant.field.name.empty()) added.push_back(added_for(constant.field));
    }
    return out_ = in.plus(added);
  }

  Batch map(const Batch& in, Rejects&) const override { return in.plus(out_, constants_.columns(in.rows())); }

  std::vector<ConstantField> listed_;
  Constants constants_;
  Schema out_;
};

const RegisterStep<AddConstants> kType({
    .id = "Constant",
    .name = "Add constants",
    .category = "Transform",
    .help = "Adds fields that have the same value in every row.",
});

}  // namespace
}  // namespace samovar
