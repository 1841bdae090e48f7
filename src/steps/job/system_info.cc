#include "engine/step.h"
#include "steps/job/system_facts.h"
#include "value/default_mask.h"

namespace samovar {
namespace {

const std::vector<std::pair<std::string_view, const SystemFact*>>& fact_codes() {
  static const auto codes = [] {
    std::vector<std::pair<std::string_view, const SystemFact*>> all;
    for (const SystemFact& fact : system_facts()) all.emplace_back(fact.code, &fact);
    return all;
  }();
  return codes;
}

struct Wanted {
  std::string name;
  const SystemFact* fact = nullptr;

  void declare(Declaration& o) {
    o("name", name, "Name", "The new field.").names(Role::NewField).injected_as("FIELD_NAME");
    o.choice("type", fact, fact_codes(), "Type", "What it holds.").injected_as("FIELD_TYPE");
  }
  Type type() const { return fact != nullptr ? fact->type : Type::None; }
};

class SystemInfo : public Step {
  void declare(Declaration& o) override { o.list("fields/field", wanted_, "Fields", "The fields to add."); }

  Schema fields(const InputFields& in) override { return extended(in.main()); }
  FieldUse needs(const FieldUse& following) const override { return following; }

  Task<> run(Hops& hops) override {
    if (!hops.input().connected()) {
      hops.put(with_facts(Batch({}, {}, 1), extended({})));
      co_return;
    }
    std::optional<Schema> out;
    while (auto batch = co_await hops.input().next()) {
      if (!out) out = extended(batch->schema());
      hops.put(with_facts(*batch, *out));
    }
  }

  Schema extended(Schema schema) const {
    for (const Wanted& each : wanted_) {
      const Type type = each.type();
      schema = schema.plus(type == Type::Integer ? new_field(each.name, type, 10, 0) : new_field(each.name, type));
    }
    return schema;
  }

  Batch with_facts(const Batch& in, const Schema& out) const {
    std::vector<Column> added;
    added.reserve(wanted_.size());
    for (const Wanted& each : wanted_) {
      added.push_back(
          Column::repeat(each.type(), each.fact != nullptr ? each.fact->find(context()) : Value(), in.rows()));
    }
    return in.plus(out, added);
  }

  std::vector<Wanted> wanted_;
};

const RegisterStep<SystemInfo> kType({
    .id = "SystemInfo",
    .name = "Get system info",
    .category = "Input",
    .help = "Adds dates, arguments and facts about the run to each row. With no input it gives one row.",
});

}  // namespace
}  // namespace samovar
