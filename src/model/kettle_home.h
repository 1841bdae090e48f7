#pragma once

#include <filesystem>
#include <vector>

#include "model/connection.h"
#include "model/variables.h"

namespace samovar {

/// What a Kettle installation gives every run: the .kettle folder, and the options of its JVM.
struct KettleHome {
  std::filesystem::path folder;
  /// Java's usual system properties, SAMOVAR_* of the environment, the -D settings of PENTAHO_DI_JAVA_OPTIONS and
  /// kettle.properties; a later one wins.
  Variables variables;
  std::vector<Connection> shared_connections;
  std::size_t heap_bytes = 0;  ///< -Xmx, or 0.

  /// From KETTLE_HOME, or else the user's home.
  static KettleHome load();
};

/// The connections of a shared objects file, such as shared.xml.
std::vector<Connection> read_shared_connections(const std::filesystem::path& file);

}  // namespace samovar
