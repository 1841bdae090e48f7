#include "engine/step.h"
#include "value/convert.h"
#include "value/default_mask.h"

namespace samovar {
namespace {

class CloneRow : public Step {
  void declare(Declaration& o) override {
    o("nrclones", clones_, "Number of clones", "How many copies follow each row.");
    o("nrcloneinfield", clones_in_field_, "Number of clones in a field", "Takes that number from each row.");
    o("nrclonefield", clones_field_, "Number field", "The field that has it.").names(Role::Field);
    o("addcloneflag", adds_flag_, "Add clone flag", "Adds a Boolean that is true in the copies.");
    o("cloneflagfield", flag_field_, "Clone flag field", "Its name.").variables().names(Role::NewField);
    o("addclonenum", adds_number_, "Add clone number", "Adds each copy's number, and 0 to the row itself.");
    o("clonenumfield", number_field_, "Clone number field", "Its name.").variables().names(Role::NewField);
  }

  void check() override {
    if (adds_flag_ && flag_field_.empty()) throw Error("name the clone flag field");
    if (adds_number_ && number_field_.empty()) throw Error("name the clone number field");
  }

  Schema fields(const InputFields& in) override { return with_added(in.main()); }

  Schema with_added(Schema schema) const {
    if (adds_flag_) schema = schema.plus(new_field(flag_field_, Type::Boolean));
    return adds_number_ ? schema.plus(new_field(number_field_, Type::Integer)) : schema;
  }

  Column clone_counts(const Batch& batch) const {
    if (!clones_in_field_) return Column::repeat(Type::Integer, Value::integer(clones_), batch.rows());
    const std::size_t index = batch.schema().index_of(clones_field_);
    Rejects rejects;
    const Column counts = Converter(batch.schema()[index], Type::Integer).convert(batch.column(index), rejects);
    for (std::size_t row = 0; row < counts.size(); ++row) {
      if (counts.is_null(row)) rejects.add(row, Error("the number of clones is NULL").in_field(clones_field_));
    }
    rejects.raise(batch);
    return counts;
  }

  Task<> run(Hops& hops) override {
    while (const auto batch = co_await hops.input().next()) {
      const Schema out = with_added(batch->schema());
      const Column counts = clone_counts(*batch);
      Row row = 0;
      std::int64_t number = 0;
      while (row < batch->rows()) {
        Rows rows;
        ColumnBuilder flags(Type::Boolean), numbers(Type::Integer);
        while (row < batch->rows() && rows.size() < batch_rows()) {
          rows.push_back(row);
          flags.add_boolean(number > 0);
          numbers.add_integer(number);
          if (number++ < counts.values<std::int64_t>()[row]) continue;
          ++row;
          number = 0;
        }
        std::vector<Column> added;
        if (adds_flag_) added.push_back(flags.finish());
        if (adds_number_) added.push_back(numbers.finish());
        co_await hops.send(batch->take(rows).plus(out, added));
      }
    }
  }

  std::int64_t clones_ = 0;
  bool clones_in_field_ = false, adds_flag_ = false, adds_number_ = false;
  std::string clones_field_, flag_field_, number_field_;
};

const RegisterStep<CloneRow> kType({
    .id = "CloneRow",
    .name = "Clone row",
    .category = "Utility",
    .help = "Follows each row with copies of it.",
});

}  // namespace
}  // namespace samovar
