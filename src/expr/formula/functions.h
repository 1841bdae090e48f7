#pragma once

#include <cstddef>
#include <limits>
#include <span>
#include <string_view>

#include "expr/formula/term.h"
#include "expr/function.h"

namespace samovar::expr::formula {

/// No limit on the number of arguments.
constexpr std::size_t kAny = std::numeric_limits<std::size_t>::max();

struct Definition {
  std::string_view name;
  std::size_t least, most;  ///< Arguments.
  Term (*build)(Arguments);
};

std::span<const Definition> date_functions();
std::span<const Definition> logic_functions();
std::span<const Definition> number_functions();
std::span<const Definition> text_functions();

/// Applies a library function to the arguments, each converted to its parameter's type. `defaults` are those of the
/// last parameters.
Expr call_with(const Function& function, Arguments arguments, std::vector<Expr> defaults = {});

template <auto kFunction>
Term lifted(Arguments arguments) {
  return call_with(kFunction, arguments);
}

}  // namespace samovar::expr::formula
