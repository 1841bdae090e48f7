#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "formats/excel/cell.h"

/// Fields take a sheet's columns by position, and working projects rename them freely. So a sheet whose layout seems
/// not to be the step's gets a warning, not an error. `first_column` is that of the first of the `fields`.
namespace samovar {

/// A warning if the header names a field above another column than its own.
std::optional<std::string> misplaced_column(std::span<const excel::Cell> header, std::span<const std::string> fields,
                                            std::uint32_t first_column);

/// A warning if a row of values holds the names of all the fields, in order.
std::optional<std::string> misplaced_header(std::span<const excel::Cell> cells, std::uint32_t row,
                                            std::span<const std::string> fields);

}  // namespace samovar
