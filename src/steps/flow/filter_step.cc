#include "steps/flow/filter_step.h"

#include "steps/flow/stale_target.h"

namespace samovar {

void FilterStep::declare_targets(Declaration& o) {
  o("send_true_to", true_target_, "Send true rows to",
    "With neither target named, true rows go to every following step.")
      .names(Role::TargetStep)
      .injected_as("SEND_TRUE_STEP");
  o("send_false_to", false_target_, "Send false rows to", "Without it, false rows are dropped.")
      .names(Role::TargetStep)
      .injected_as("SEND_FALSE_STEP");
}

void FilterStep::start() {
  forget_if_stale(true_target_, context());
  forget_if_stale(false_target_, context());
}

Schema FilterStep::bind(const Schema& in) {
  condition_ = condition(in);
  return in;
}

std::vector<StatelessStep::Routed> FilterStep::route(const Batch& in, Rejects& rejects) const {
  const expr::Verdicts verdicts = expr::decide(condition_, in, rejects);
  const auto part = [&](const Rows& rows) { return rows.size() == in.rows() ? in : in.take(rows); };
  std::vector<Routed> routed;
  if (!true_target_.empty() || false_target_.empty()) routed.push_back({true_target_, part(verdicts.yes)});
  if (!false_target_.empty()) routed.push_back({false_target_, part(verdicts.no)});
  return routed;
}

}  // namespace samovar
