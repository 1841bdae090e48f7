#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "expr/javascript/java_values.h"

/// Makes a Native of a function on plain values. Its signature says how:
///
///   Text, double, int, Instant, Bytes   an argument, converted. If it is null or undefined, so is the result; but for
///                                       a double result null gives NaN
///   Handle                              an argument as it is
///   std::optional<T>                    an argument that may be left out, or a result that may be null
namespace samovar::js {

using Text = const std::string&;
struct Instant {
  std::int64_t millis;
};
struct Bytes {
  std::string bytes;
};

/// A date of any kind, or else an Error.
Instant instant_from(Interpreter& js, const Handle& value);

/// What a function that appends to a Buffer gives.
template <class Function, class... Arguments>
std::string written(Function function, const Arguments&... arguments) {
  Buffer out;
  function(arguments..., out);
  return std::string(out.view());
}

namespace lifting {

template <class T>
constexpr bool kOptional = false;
template <class T>
constexpr bool kOptional<std::optional<T>> = true;

template <class T>
T read(const Call& call, int index) {
  if constexpr (kOptional<T>) {
    return index < call.count ? T(read<typename T::value_type>(call, index)) : std::nullopt;
  } else if constexpr (std::is_same_v<T, std::string>) {
    return call[index].text();
  } else if constexpr (std::is_same_v<T, double>) {
    return call[index].number();
  } else if constexpr (std::is_same_v<T, int>) {
    const double number = call[index].number();
    return std::isnan(number) ? 0 : static_cast<int>(std::clamp(number, -0x1p31, 0x1p31 - 1));
  } else if constexpr (std::is_same_v<T, Instant>) {
    return instant_from(call.js, call[index]);
  } else if constexpr (std::is_same_v<T, Bytes>) {
    return {JavaValues::bytes_of(call[index])};
  } else {
    return call[index];
  }
}

template <class T>
Handle result(Interpreter& js, const T& value) {
  if constexpr (std::is_same_v<T, Handle>) {
    return value;
  } else if constexpr (kOptional<T>) {
    return value ? result(js, *value) : Handle::null();
  } else if constexpr (std::is_same_v<T, Instant>) {
    return js.java().make_date({value.millis, 0});
  } else if constexpr (std::is_same_v<T, Bytes>) {
    return js.java().make_bytes(value.bytes);
  } else if constexpr (requires { js.make(value); }) {
    return js.make(value);
  } else {
    const Handle array = js.make_array();
    for (std::size_t i = 0; i < value.size(); ++i) array.set_at(i, result(js, value[i]));
    return array;
  }
}

/// Throws unless the count of arguments is in range. Gives the first that is missing, of those that `raw` leaves out.
std::optional<Handle> missing_argument(std::string_view name, const Call& call, int least,
                                       std::initializer_list<bool> raw);

template <class Function, class Result, class... Parameters>
Native lift(std::string_view name, Function function, Result (Function::*)(Parameters...) const) {
  return [name, function](const Call& call) {
    constexpr int kLeast = (0 + ... + (kOptional<std::decay_t<Parameters>> ? 0 : 1));
    if (const auto missing =
            missing_argument(name, call, kLeast, {std::is_same_v<std::decay_t<Parameters>, Handle>...})) {
      const bool not_a_number = std::is_same_v<Result, double> && missing->is_null();
      return not_a_number ? call.js.make(std::numeric_limits<double>::quiet_NaN()) : *missing;
    }
    const auto arguments = [&]<int... kIndex>(std::integer_sequence<int, kIndex...>) {
      return std::tuple<std::decay_t<Parameters>...>{read<std::decay_t<Parameters>>(call, kIndex)...};
    }(std::make_integer_sequence<int, sizeof...(Parameters)>());
    if constexpr (std::is_void_v<Result>) {
      std::apply(function, arguments);
      return Handle();
    } else {
      return result(call.js, std::apply(function, arguments));
    }
  };
}

}  // namespace lifting

/// `name` must be a literal. A function that takes a Call is passed through.
template <class Function>
Native native(std::string_view name, Function function) {
  if constexpr (std::is_invocable_v<Function, const Call&>) {
    return [function](const Call& call) { return lifting::result(call.js, function(call)); };
  } else {
    return lifting::lift(name, function, &Function::operator());
  }
}

/// `offer("name", function)` offers a global function.
inline auto offering(Interpreter& js) {
  return [&js](std::string_view name, auto function) { js.offer(name, native(name, function)); };
}
/// `define("name", function)` gives `object` a method.
inline auto defining(Interpreter& js, const Handle& object) {
  return [&js, object](const char* name, auto function) {
    object.set(name, js.make_function(name, native(name, function)));
  };
}

}  // namespace samovar::js
