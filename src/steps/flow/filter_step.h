#pragma once

#include <string>
#include <vector>

#include "engine/map_step.h"
#include "expr/expression.h"

namespace samovar {

/// A step that sends rows one way or another by a condition.
class FilterStep : public StatelessStep {
 protected:
  void declare_targets(Declaration& o);
  void start() override;
  virtual expr::Expr condition(const Schema& in) = 0;

 private:
  Schema fields(const InputFields& in) final { return in.main(); }
  Schema bind(const Schema& in) final;
  std::vector<Routed> route(const Batch& in, Rejects& rejects) const final;

  std::string true_target_, false_target_;
  expr::Expr condition_;
};

}  // namespace samovar
