#include <set>

#include "steps/transform/projection_step.h"

namespace samovar {
namespace {

struct Copy {
  std::string target, source;

  void declare(Declaration& o) {
    o("name", target, "Field", "It keeps its format.").names(Role::Field).variables().injected_as("FIELD_NAME");
    o("replaceby", source, "Replace by field", "A field of the same type.")
        .names(Role::Field)
        .variables()
        .injected_as("REPLACE_BY_FIELD_VALUE");
  }
};

class SetFieldValue : public ProjectionStep {
  void declare(Declaration& o) override {
    o.list("fields/field", copies_, "Fields", "Each line sees the changes of those before it.");
  }

  FieldUse needs(const FieldUse& following) const override {
    FieldUse use = following;
    for (const Copy& copy : copies_) use.add(copy.source);
    return use;
  }

  void project(expr::Projection& fields) override {
    std::set<std::size_t> assigned;
    for (const Copy& copy : copies_) {
      const std::size_t index = fields.input().index_of(copy.target);
      if (!assigned.insert(index).second) throw Error("the field {} is set twice", shown(copy.target));
      const Field& target = fields.input()[index];
      const expr::Operand source = fields[copy.source];
      if (source.field.type != target.type) {
        throw Error("{} is of type {}, and cannot take {}, of type {}", shown(copy.target), name_of(target.type),
                    shown(copy.source), name_of(source.field.type));
      }
      fields.replace(index, target, source.value);
    }
  }

  std::vector<Copy> copies_;
};

const RegisterStep<SetFieldValue> kType({
    .id = "SetValueField",
    .name = "Set field value",
    .category = "Transform",
    .help = "Replaces the values of fields by those of others.",
});

}  // namespace
}  // namespace samovar
