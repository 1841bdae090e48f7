#include "engine/step.h"
#include "steps/group/grouped_input.h"
#include "value/default_mask.h"

namespace samovar {
namespace {

class FieldsChangeSequence : public Step {
  void declare(Declaration& o) override {
    o("resultfieldName", name_, "Result field", "The field for the number.").names(Role::NewField);
    o("start", start_, "Start at", "The number of a group's first row.");
    o("increment", increment_, "Increment by", "What each further row adds.");
    const auto declare_field = [](Declaration& item, std::string& name) {
      item("name", name, "Field", "A field to watch.").names(Role::Field);
    };
    o.list("fields/field", watched_, declare_field, "Fields", "A change in any starts it again. With none, all count.");
  }

  void check() override {
    if (name_.empty()) throw Error("name the result field");
  }

  Schema numbered(const Schema& in) const { return in.plus(new_field(name_, Type::Integer, 10, 0)); }
  Schema fields(const InputFields& in) override { return numbered(in.main()); }

  Task<> run(Hops& hops) override {
    GroupedInput input(hops, RepeatedGroups::Consecutive, [this](const Schema& in) {
      out_ = numbered(in);
      return watched_.empty() ? KeyFields(in) : KeyFields(in, watched_);
    });
    std::int64_t next = start_;
    while (const auto piece = co_await input.next()) {
      ColumnBuilder numbers(Type::Integer, piece->groups.size());
      for (Row before = 0; const Row group : piece->groups) {
        if (std::exchange(before, group) != group) next = start_;
        numbers.add_integer(next);
        next += increment_;
      }
      if (piece->closes) next = start_;
      hops.put(piece->rows.plus(out_, numbers.finish()));
    }
  }

  std::string name_;
  int start_ = 1, increment_ = 1;
  std::vector<std::string> watched_;
  Schema out_;
};

const RegisterStep<FieldsChangeSequence> kType({
    .id = "FieldsChangeSequence",
    .name = "Add value fields changing sequence",
    .category = "Transform",
    .help = "Numbers the rows, starting again whenever some fields change.",
});

}  // namespace
}  // namespace samovar
