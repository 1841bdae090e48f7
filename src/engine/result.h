#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/result_files.h"
#include "value/batch.h"

namespace samovar {

/// Kettle's row counts.
struct Lines {
  std::uint64_t read = 0, written = 0;  ///< On hops.
  std::uint64_t input = 0, output = 0;  ///< From and to files and tables.
  std::uint64_t updated = 0, deleted = 0, rejected = 0;
};

/// What a transformation, job or entry hands to the next.
struct Result {
  bool success = true;
  bool stopped = false;
  std::uint64_t errors = 0;
  int exit_status = 0;
  Lines lines;
  std::vector<Batch> rows;
  ResultFiles files;
  std::string log_text;
};

}  // namespace samovar
