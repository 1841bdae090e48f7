#include <set>

#include "cli/commands.h"
#include "cli/process.h"
#include "engine/transformation_run.h"

namespace samovar {

int sql_command(const SqlOptions& options) {
  Process process(plain_log(options.level));
  options.apply_to(process.scope);
  process.scope.dry_run = true;
  std::set<std::string> printed;
  std::string connection;
  for (const auto& file : options.files) {
    TransformationRun run(Transformation::load(file), process.scope);
    run.parameters = options.parameters;
    for (const Ddl& ddl : run.missing_ddl()) {
      if (!printed.insert(ddl.connection + ddl.statement).second) continue;
      if (std::exchange(connection, ddl.connection) != ddl.connection)
        fmt::println("-- Connection {}", shown(connection));
      fmt::println("{};", ddl.statement);
    }
  }
  if (printed.empty()) fmt::println("-- The tables lack nothing.");
  return 0;
}

}  // namespace samovar
