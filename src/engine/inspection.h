#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/error.h"

namespace samovar {

struct Job;
struct Scope;
struct Transformation;

/// What can be told about one file without connecting, running or following it to other files.
struct Inspection {
  /// The steps, entries, options and connections that Samovar would refuse.
  std::vector<Error> problems;
  /// Tags that hold something and that Samovar does not read. Kettle 9.4 reads none of them either, as far as is known.
  std::vector<Error> unknown_tags;
};

/// Whether an error comes of a variable that has no value yet, and so says nothing about the file.
bool hinges_on_variable(const Error& error);

Inspection inspect(const std::shared_ptr<const Transformation>& transformation, Scope& root);
Inspection inspect(const Job& job, Scope& root);

}  // namespace samovar
