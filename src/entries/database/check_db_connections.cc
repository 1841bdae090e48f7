#include "base/ascii.h"
#include "db/database.h"
#include "engine/entry.h"
#include "value/calendar.h"

namespace samovar {
namespace {

struct Check {
  std::string connection, wait;
  std::int64_t unit = 1;

  void declare(Declaration& o) {
    o("name", connection, "Connection", "A connection to open.").names(Role::Connection);
    o("waitfor", wait, "Wait", "How long to wait once it is open.").variables();
    o.choice<std::int64_t>(
        "waittime", unit,
        {{"millisecond", 1}, {"second", kMillisPerSecond}, {"minute", kMillisPerMinute}, {"hour", kMillisPerHour}},
        "Units of time", "The unit of that wait.");
  }
};

class CheckDbConnections : public Entry {
  void declare(Declaration& o) override {
    o.list("connections/connection", checks_, "Connections", "The connections to check.");
  }

  void run(Result& result) override {
    for (const Check& check : checks_) {
      try {
        context().database(check.connection);
        if (const std::int64_t wait = ascii::integer(check.wait).value_or(0); wait > 0)
          context().sleep(std::chrono::milliseconds(wait * check.unit));
      } catch (const Error& error) {
        context().log().write(LogLevel::Error, error.message());
        ++result.errors;
      }
    }
    result.success = result.errors == 0;
  }

  std::vector<Check> checks_;
};

const RegisterEntry<CheckDbConnections> kType({
    .id = "CHECK_DB_CONNECTIONS",
    .name = "Check DB connections",
    .category = "Conditions",
    .help = "Is true if all the listed connections can be opened.",
});

}  // namespace
}  // namespace samovar
