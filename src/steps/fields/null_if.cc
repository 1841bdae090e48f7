#include "engine/map_step.h"
#include "steps/constant_value.h"
#include "value/compare.h"
#include "value/convert.h"

namespace samovar {
namespace {

struct Rule {
  std::string name, text;

  void declare(Declaration& o) {
    o("name", name, "Name", "The field.").names(Role::Field).injected_as("FIELDNAME");
    o("value", text, "Value to turn to NULL", "Read by the field's mask.").injected_as("FIELDVALUE");
  }
};

class NullIf : public MapStep {
  struct Test {
    std::size_t index;
    Column value;
    std::optional<Printer> trimmer;  ///< A String compares as it prints.
  };

  void declare(Declaration& o) override {
    o.list("fields/field", rules_, "Fields", "A field may be listed more than once.");
  }

  FieldUse needs(const FieldUse& following) const override {
    FieldUse use = following;
    for (const Rule& rule : rules_) use.add(rule.name);
    return use;
  }

  Schema bind(const Schema& in) override {
    tests_.clear();
    for (const Rule& rule : rules_) {
      const std::size_t index = in.index_of(rule.name);
      const Field& field = in[index];
      if (field.type == Type::None) continue;
      const Field format{.name = field.name, .type = field.type, .mask = field.mask, .trim = field.trim};
      const Value value = rule.text.empty() ? Value() : value_from_text(format, rule.text);
      tests_.push_back({index, Column::repeat(field.type, value, 1),
                        field.type == Type::String ? std::optional(Printer(format)) : std::nullopt});
    }
    return in;
  }

  Batch map(const Batch& in, Rejects&) const override {
    std::vector<Column> columns = in.columns();
    std::vector<std::int8_t> order(in.rows());
    Rows kept(in.rows());
    for (const auto& [index, value, trimmer] : tests_) {
      Comparer(trimmer ? trimmer->print(in.column(index)) : in.column(index), value).compare_all(order);
      if (!std::ranges::contains(order, 0)) continue;
      for (Row row = 0; row < in.rows(); ++row) kept[row] = order[row] == 0 ? kNoRow : row;
      columns[index] = columns[index].take(kept);
    }
    return {in.schema(), std::move(columns), in.rows()};
  }

  std::vector<Rule> rules_;
  std::vector<Test> tests_;
};

const RegisterStep<NullIf> kType({
    .id = "NullIf",
    .name = "Null if",
    .category = "Utility",
    .help = "Turns certain values into NULL.",
});

}  // namespace
}  // namespace samovar
