#include "engine/variable_reach.h"

#include <algorithm>
#include <array>

#include "base/ascii.h"
#include "base/error.h"
#include "engine/scope.h"

namespace samovar {

void set_variable(Scope& from, Reach reach, std::string_view name, std::optional<std::string_view> value) {
  Scope* scope = &from;
  const auto set_and_climb = [&] {
    value ? scope->variables.set(name, *value) : scope->variables.unset(name);
    scope = scope->parent;
  };
  while (scope->kind == Scope::Kind::Transformation) set_and_climb();

  if (reach == Reach::Process) {
    while (scope != nullptr) set_and_climb();
  } else if (reach == Reach::RootJob) {
    while (scope->kind == Scope::Kind::Job) set_and_climb();
  } else {
    for (int jobs = reach == Reach::ThisJob ? 1 : 2; jobs > 0; --jobs) {
      if (scope->kind != Scope::Kind::Job) {
        throw Error("the variable {} is to be set in a job above this one, and there is no such job", shown(name));
      }
      set_and_climb();
    }
  }
}

void log_assignment(const Log& log, LogLevel level, std::string_view name, std::string_view value) {
  if (!log.shows(level)) return;
  constexpr std::array kSecretWords{"pass", "pw", "secret", "token", "key", "credential"};
  const std::string lower = ascii::lower(name);
  const bool secret = std::ranges::any_of(kSecretWords, [&](const char* word) { return lower.contains(word); });
  log(level, "Set variable {} to value [{}]", name, secret || value.starts_with("Encrypted ") ? "hidden" : value);
}

}  // namespace samovar
