#include "steps/flow/concatenating_step.h"

#include <algorithm>
#include <optional>

#include "engine/layout.h"

namespace samovar {

void ConcatenatingStep::check() {
  if (steps().empty() || std::ranges::contains(steps(), "")) throw Error("name each step whose rows it should read");
}

Task<> ConcatenatingStep::run(Hops& hops) {
  std::optional<Schema> layout;
  const std::vector<std::string> names = steps();
  for (const std::string& name : names) {
    while (const auto batch = co_await hops.input(name).next()) {
      if (!layout) layout = batch->schema();
      require_same_layout(batch->schema(), *layout);
      hops.put({*layout, batch->columns(), batch->rows()});
    }
  }
}

}  // namespace samovar
