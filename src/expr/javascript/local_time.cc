#include <ctime>

#include "value/calendar.h"

/// QuickJS learns the time zone only from localtime_r, which knows nothing of user.timezone and needs the machine's
/// zone files. The linker sends calls here instead, so that a script's Date agrees with the fields.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): the linker sets the name
extern "C" std::tm* __wrap_localtime_r(const std::time_t* seconds, std::tm* parts) {
  std::int64_t offset = 0;
  try {
    offset = samovar::TimeZone::local().offset_at(*seconds * samovar::kMillisPerSecond) / samovar::kMillisPerSecond;
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): an unknown zone is reported where it is used
  }
  const std::time_t local = *seconds + offset;
  if (gmtime_r(&local, parts) == nullptr) return nullptr;
  parts->tm_gmtoff = offset;
  return parts;
}
