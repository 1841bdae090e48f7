#pragma once

#include <filesystem>
#include <stop_token>
#include <string>
#include <vector>

#include "base/log.h"
#include "model/variables.h"

namespace samovar {

/// A script or program to run to its end, with its output going to a log.
struct ScriptProcess {
  /// Its text, which runs under the interpreter of its #! line or else /bin/sh. Windows line ends do no harm.
  std::string script;
  std::filesystem::path file;  ///< Where the text came from, if anywhere.
  std::vector<std::string> arguments;
  Variables::Map added_environment;
  std::filesystem::path working_folder;

  /// Its exit status, or 128 plus the signal that ended it. A stop request ends it and all that it started.
  int run(const Log& log, const std::stop_token& stop) const;
};

}  // namespace samovar
