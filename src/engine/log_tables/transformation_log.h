#pragma once

#include <vector>

#include "engine/log_tables/run_log.h"
#include "engine/transformation_run.h"

namespace samovar {

/// The log tables of one run of a transformation.
class TransformationLog {
 public:
  /// Sets the scope's batch id and date range, and records the start. Call it before the run opens its unit of work.
  explicit TransformationLog(TransformationRun& run);

  /// The row counts of the steps that the settings name.
  Lines lines() const;
  /// After a success call it before the commit, and after a failure once the run's own work is rolled back.
  void end();

  static std::vector<Ddl> missing_ddl(const Scope& scope);

 private:
  std::int64_t apply_dates(std::int64_t earliest, std::optional<std::int64_t> last_dependency);

  TransformationRun& run_;
  const pugi::xml_node info_, settings_;
  RunLog log_;
  const LogTable steps_;
};

}  // namespace samovar
