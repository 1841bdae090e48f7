#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "value/batch.h"

namespace samovar {

/// Kettle's row counts.
struct Lines {
  std::uint64_t read = 0, written = 0;  ///< On hops.
  std::uint64_t input = 0, output = 0;  ///< From and to files and tables.
  std::uint64_t updated = 0, deleted = 0, rejected = 0;
};

struct ResultFile {
  std::string name;  ///< An absolute path or URL.
  std::string kind = "GENERAL";
  std::string origin, parent_origin, comment;
  std::int64_t millis = 0;  ///< When it was added.
};

/// What a transformation, job or entry hands to the next.
struct Result {
  bool success = true;
  bool stopped = false;
  std::uint64_t errors = 0;
  int exit_status = 0;
  Lines lines;
  std::vector<Batch> rows;
  std::vector<ResultFile> files;
  std::string log_text;

  void add_file(ResultFile file) { files.push_back(std::move(file)); }
  /// Of files with one name, keeps the last in the place of the first. Runs and entries end with it.
  void drop_repeated_files();
};

}  // namespace samovar
