#pragma once

#include <span>
#include <string>

namespace samovar {

/// The `samovar` command line.
int samovar_main(std::span<const std::string> words);

}  // namespace samovar
