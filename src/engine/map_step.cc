#include "engine/map_step.h"

#include <optional>
#include <utility>

namespace samovar {

struct StatelessStep::Outcome {
  Batch in;
  Rejects rejects;
  std::vector<Routed> out;
};

Task<> StatelessStep::run(Hops& hops) {
  std::optional<Schema> bound;
  const bool handles_errors = hops.handles_errors();
  while (auto batch = co_await hops.input().next_of_any_layout()) {
    if (bound != batch->schema()) {
      if (bound) co_await hops.settled();
      bind(batch->schema());
      bound = batch->schema();
    }
    const auto work = [this, handles_errors, in = std::move(*batch)] {
      std::vector<Outcome> outcomes;
      process(in, handles_errors, outcomes);
      return outcomes;
    };
    hops.parallel(work, [hops = &hops](std::vector<Outcome> outcomes) {
      for (Outcome& outcome : outcomes) {
        hops->reject(outcome.in, outcome.rejects);
        for (auto& [target, out] : outcome.out) {
          target.empty() ? hops->put(std::move(out)) : hops->put(target, std::move(out));
        }
      }
    });
  }
}

void StatelessStep::process(const Batch& in, bool past_errors, std::vector<Outcome>& outcomes) const {
  Outcome outcome{.in = in};
  try {
    outcome.out = route(in, outcome.rejects);
  } catch (const Error& error) {
    if (in.rows() > 1) {
      const std::size_t half = in.rows() / 2;
      process(in.slice(0, half), past_errors, outcomes);
      if (past_errors || outcomes.back().rejects.empty())
        process(in.slice(half, in.rows() - half), past_errors, outcomes);
      return;
    }
    outcome.rejects.add(0, error);
  }
  outcomes.push_back(std::move(outcome));
}

std::vector<StatelessStep::Routed> MapStep::route(const Batch& in, Rejects& rejects) const {
  Batch out = map(in, rejects);
  SAMOVAR_ASSERT(out.rows() == in.rows());
  return {{.batch = rejects.empty() ? std::move(out) : out.take(rejects.others(in.rows()))}};
}

}  // namespace samovar
