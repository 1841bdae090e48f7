#include "engine/step.h"

namespace samovar {
namespace {

class DetectLastRow : public Step {
  void declare(Declaration& o) override {
    o("resultfieldname", name_, "Result field", "The Boolean field to add.").variables().names(Role::NewField);
  }

  void start() override {
    if (name_.empty()) throw Error("name the result field");
  }

  Schema with_flag(const Schema& in) const { return in.plus(Field{.name = name_, .type = Type::Boolean}); }
  Schema fields(const InputFields& in) override { return with_flag(in.main()); }

  Batch flagged(const Batch& rows, bool ends_input) const {
    ColumnBuilder flags(Type::Boolean, rows.rows());
    for (std::size_t row = 1; row <= rows.rows(); ++row) flags.add_boolean(ends_input && row == rows.rows());
    return rows.plus(with_flag(rows.schema()), flags.finish());
  }

  Task<> run(Hops& hops) override {
    std::optional<Batch> batch = co_await hops.input().next();
    while (batch) {
      std::optional<Batch> following = co_await hops.input().next();
      hops.put(flagged(*batch, !following));
      batch = std::move(following);
    }
  }

  std::string name_;
};

const RegisterStep<DetectLastRow> kType({
    .id = "DetectLastRow",
    .name = "Identify last row in a stream",
    .category = "Flow",
    .help = "Adds a field that is true in the last row only.",
});

}  // namespace
}  // namespace samovar
