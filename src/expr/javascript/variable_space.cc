#include "expr/javascript/variable_space.h"

#include "expr/javascript/native.h"

namespace samovar::js {

Handle make_variable_space(Interpreter& js, std::span<const VariableSpace> chain) {
  if (chain.empty()) return Handle::null();
  const VariableSpace& space = chain.front();
  const Handle host = js.make_object();
  const auto define = defining(js, host);
  host.set("name", js.make(space.name));
  host.set("isJob", js.make(space.is_job));
  host.set("parent", make_variable_space(js, chain.subspan(1)));
  define("get", [variables = space.variables](Text name) { return variables->find(name); });
  define("set", [variables = space.variables](Text name, const Handle& value) {
    value.is_null() ? variables->unset(name) : variables->set(name, value.text());
  });
  define("substitute", [variables = space.variables](Text text) { return variables->substitute(text); });
  define("log", [log = space.log](Text level, const Handle& text) {
    log.write(log_level_named(level).value_or(LogLevel::Basic), text.text());
  });
  return js.module("variable_space").invoke("of", {host});
}

}  // namespace samovar::js
