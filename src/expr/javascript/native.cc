#include "expr/javascript/native.h"

namespace samovar::js {

Instant instant_from(Interpreter& js, const Handle& value) {
  const bool is_value = value.is_object() && !value["$toField"].is_undefined();
  const auto instant = js.java().instant_of(is_value ? value.invoke("$toField", {js.make("Date")}) : value);
  if (!instant) throw Error("{} is not a date; str2date() makes one from a text", shown(value.text()));
  return {instant->millis};
}

std::optional<Handle> lifting::missing_argument(std::string_view name, const Call& call, int least,
                                                std::initializer_list<bool> raw) {
  const auto most = static_cast<int>(raw.size());
  if (call.count < least || call.count > most) {
    throw Error("{}() takes {} argument{}, not {}", name,
                least == most ? fmt::to_string(most) : fmt::format("{} to {}", least, most), most == 1 ? "" : "s",
                call.count);
  }
  for (int i = 0; i < call.count; ++i) {
    if (!raw.begin()[i] && call[i].is_missing()) return call[i];
  }
  return std::nullopt;
}

}  // namespace samovar::js
