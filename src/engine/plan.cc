#include "engine/plan.h"

#include <algorithm>
#include <ranges>

#include "base/error.h"
#include "value/field.h"

namespace samovar {

bool is_error_hop(const Transformation& transformation, HopDefinition hop) {
  const auto& errors = transformation.steps[hop.from].errors;
  return errors && same_name(errors->target, transformation.steps[hop.to].name);
}

Plan Plan::of(const Transformation& transformation) {
  Plan plan{.hops = transformation.hops};
  const std::size_t count = transformation.steps.size();
  std::vector<bool> waiting(count);
  std::vector<std::size_t> unplaced_feeders(count);
  for (std::size_t i = 0; i < count; ++i)
    waiting[i] = transformation.steps[i].drawn && !transformation.steps[i].on_a_hop;
  for (const auto [from, to] : plan.hops) {
    waiting[from] = waiting[to] = true;
    ++unplaced_feeders[to];
  }
  for (std::size_t next = 0; next < count;) {
    if (!waiting[next] || unplaced_feeders[next] > 0) {
      ++next;
      continue;
    }
    waiting[next] = false;
    plan.steps.push_back(next);
    for (const auto [from, to] : plan.hops) {
      if (from == plan.steps.back() && --unplaced_feeders[to] == 0) next = std::min(next, to);
    }
  }
  if (const auto stuck = std::ranges::find(waiting, true); stuck != waiting.end()) {
    throw Error("the hops that lead here form a loop, which only a job may have")
        .in_step(transformation.steps[stuck - waiting.begin()].name);
  }
  return plan;
}

Plan Plan::leading_to(const std::vector<std::size_t>& ends) const {
  Plan part;
  for (const std::size_t step : steps | std::views::reverse) {
    const auto feeds_part = [&](HopDefinition hop) { return hop.from == step && part.has(hop.to); };
    if (std::ranges::contains(ends, step) || std::ranges::any_of(hops, feeds_part)) part.steps.push_back(step);
  }
  std::ranges::reverse(part.steps);
  // Hops to the other steps stay: rows are dealt to them and routed to them as in the whole run.
  part.hops = hops;
  return part;
}

Plan Plan::behind_error_hops(const Transformation& transformation) const {
  Plan part{.hops = hops};
  for (const std::size_t step : steps) {
    auto incoming = hops | std::views::filter([&](HopDefinition hop) { return hop.to == step; });
    const auto carries_rejects = [&](HopDefinition hop) {
      return is_error_hop(transformation, hop) || part.has(hop.from);
    };
    if (!incoming.empty() && std::ranges::all_of(incoming, carries_rejects)) part.steps.push_back(step);
  }
  return part;
}

bool Plan::has(std::size_t step) const { return std::ranges::contains(steps, step); }

}  // namespace samovar
