#pragma once

#include <string>
#include <vector>

#include "engine/step.h"

namespace samovar {

/// A step whose result for a row depends on that row alone. Its batches run in parallel, and keep their order.
class StatelessStep : public Step {
 public:
  /// Prepares for rows of this layout and gives the layout that goes out. It is called when the first row comes,
  /// again whenever the layout changes, and to answer fields().
  virtual Schema bind(const Schema& in) = 0;

  Schema fields(const InputFields& in) override { return bind(in.main()); }
  Task<> run(Hops& hops) override;

 protected:
  /// Rows for one target step, or with no target for all.
  struct Routed {
    std::string target;
    Batch batch;
  };

  /// Leaves rejected rows out of what it gives. It may instead throw for a bad row: the engine then narrows the batch
  /// down to that row, which is right but slow. Several threads call it at once.
  virtual std::vector<Routed> route(const Batch& in, Rejects& rejects) const = 0;

 private:
  struct Outcome;
  void process(const Batch& in, bool past_errors, std::vector<Outcome>& outcomes) const;
};

/// A stateless step that gives one row for each row.
class MapStep : public StatelessStep {
 protected:
  /// As many rows as `in`, with anything in the rejected ones, which the engine drops. Otherwise like route().
  virtual Batch map(const Batch& in, Rejects& rejects) const = 0;

 private:
  std::vector<Routed> route(const Batch& in, Rejects& rejects) const final;
};

}  // namespace samovar
