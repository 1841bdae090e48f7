#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "formats/excel/biff.h"
#include "formats/excel/cell.h"

/// An .xls formula is a list of tokens in postfix order.
namespace samovar::excel::biff {

/// `link_to` gives the index that stands for a sheet. A formula that is malformed or uses what .xls lacks is an Error.
std::string compile_formula(std::string_view formula, const std::function<U16(const std::string& sheet)>& link_to);

// These two change the tokens in place. They lie in `data` at `offset`, and take `size` bytes.

/// Moves the rows of references. `link` is absent for a reference to the formula's own sheet.
void move_rows(std::string& data, std::size_t offset, std::size_t size,
               const std::function<U16(std::optional<U16> link, U16 row)>& moved);
/// Turns a shared formula into the formula of one cell.
void unshare(std::string& data, std::size_t offset, std::size_t size, Address cell);

}  // namespace samovar::excel::biff
