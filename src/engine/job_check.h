#pragma once

#include <memory>
#include <vector>

#include "base/error.h"

namespace samovar {

struct Job;
struct Scope;
struct Transformation;

/// What an entry that runs a transformation or a job is besides an Entry.
class Caller {
 public:
  /// One of the two.
  struct Callee {
    std::shared_ptr<const Transformation> transformation;
    std::shared_ptr<const Job> job;
  };
  virtual Callee callee(const Scope& job) const = 0;

 protected:
  ~Caller() = default;
};

/// What Samovar lacks to run the job of `scope`, and all that it calls and can be found with the variables of now.
/// Entries that no hop leads to are left out, and so is what a failure hop is for, such as a missing file.
std::vector<Error> check_job(const Job& job, Scope& scope);

}  // namespace samovar
