#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <string>

#include "engine/transformation_run.h"
#include "value/spool.h"

namespace samovar {

/// The rows that a parent step hands to steps of its child. It travels in TransformationRun::from_parent.
class Ports {
 public:
  struct Port {
    std::function<Schema()> fields;
    Spool rows;
  };

  /// For the parent, before the child runs.
  Port& add(const std::string& child_step) { return ports_[child_step]; }

  /// For a step of the child. Without a port for it there are no fields and no rows.
  static Schema fields(StepContext& context);
  static std::optional<Batch> next(StepContext& context);

 private:
  static Ports* of(StepContext& context);

  std::mutex mutex_;
  std::map<std::string, Port> ports_;
};

}  // namespace samovar
