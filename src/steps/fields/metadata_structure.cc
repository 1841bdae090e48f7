#include "engine/step.h"
#include "value/default_mask.h"

namespace samovar {
namespace {

class MetadataStructure : public Step {
  void declare(Declaration& o) override {
    o("outputRowcount", with_count_, "Output row count", "Adds the number of incoming rows.");
    o("rowcountField", count_field_, "Field for row count", "The field that holds it.").names(Role::NewField);
  }

  FieldUse needs(const FieldUse&) const override { return {}; }
  Schema fields(const InputFields&) override { return schema(); }

  Schema schema() const {
    std::vector<Field> fields{new_field("Position", Type::Integer), new_field("Fieldname", Type::String),
                              new_field("Comments", Type::String),  new_field("Type", Type::String),
                              new_field("Length", Type::Integer),   new_field("Precision", Type::Integer),
                              new_field("Origin", Type::String)};
    if (with_count_) fields.push_back(new_field(count_field_, Type::Integer));
    for (Field& field : fields) field.origin = context().name();
    return Schema().plus(fields);
  }

  Task<> run(Hops& hops) override {
    std::int64_t rows = 0;
    Schema seen;
    while (const auto batch = co_await hops.input().next_of_any_layout()) {
      rows += static_cast<std::int64_t>(batch->rows());
      seen = batch->schema();
    }
    const auto text = [](const std::string& value) { return value.empty() ? Value() : Value::text(value); };
    BatchBuilder out(schema());
    for (const Field& field : seen) {
      const std::array row{Value::integer(static_cast<std::int64_t>(out.rows()) + 1),
                           text(field.name),
                           text(field.comments),
                           text(std::string(name_of(field.type))),
                           Value::integer(field.length),
                           Value::integer(precision_of(field)),
                           text(field.origin),
                           Value::integer(rows)};
      out.add_row(std::span(row).first(out.schema().size()));
    }
    hops.put(out.finish());
  }

  bool with_count_ = false;
  std::string count_field_;
};

const RegisterStep<MetadataStructure> kType({
    .id = "StepMetastructure",
    .name = "Metadata structure of stream",
    .category = "Utility",
    .help = "Gives a row for each incoming field, with its type, size and origin. No rows in gives none out.",
});

}  // namespace
}  // namespace samovar
