#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace samovar {

class Log;
struct Scope;
enum class LogLevel;

/// How far up the tree of jobs a variable is set.
enum class Reach : std::uint8_t { ThisJob, ParentJob, RootJob, Process };

/// Sets a variable, or with no value unsets it, in `from` and in the scopes above it as far as `reach`. From a
/// transformation, ThisJob is the job that runs it. A job that is not there is an Error.
void set_variable(Scope& from, Reach reach, std::string_view name, std::optional<std::string_view> value);

/// Logs that, without the value if the name suggests a password.
void log_assignment(const Log& log, LogLevel level, std::string_view name, std::string_view value);

}  // namespace samovar
