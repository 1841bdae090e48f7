#include "engine/step.h"

namespace samovar {
namespace {

/// The parent watches what it puts.
class MappingOutput : public Step {
  void declare(Declaration& o) override { o.ignore("fields", "Kettle stopped reading it in version 3"); }

  Task<> run(Hops& hops) override {
    while (auto batch = co_await hops.input().next()) hops.put(std::move(*batch));
  }
};

const RegisterStep<MappingOutput> kType({
    .id = "MappingOutput",
    .name = "Mapping output specification",
    .category = "Mapping",
    .help = "Hands a sub-transformation's rows back to the Mapping step that runs it.",
});

}  // namespace
}  // namespace samovar
