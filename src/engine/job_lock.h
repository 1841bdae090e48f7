#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "base/file.h"

namespace samovar {

struct Scope;

/// Tells other runs that a job is running. It ends with its process, however that ends.
class JobLock {
 public:
  /// Tries to take the lock of the job of `scope`. It is an Error if the state folder cannot be written.
  explicit JobLock(const Scope& scope);

  /// Who has the lock, if this run has not got it.
  const std::optional<std::string>& other_holder() const { return other_holder_; }
  /// Where the holder keeps the job's checkpoint.
  std::filesystem::path checkpoint_file() const;

 private:
  std::filesystem::path path_;
  File file_;
  std::optional<std::string> other_holder_;
};

}  // namespace samovar
