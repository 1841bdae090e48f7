#include "steps/excel/header_check.h"

#include <algorithm>

#include "base/error.h"
#include "value/field.h"
#include "value/text.h"

namespace samovar {
namespace {

bool names(const excel::Cell& cell, const std::string& field) { return same_name(text::trimmed(cell.text), field); }

}  // namespace

std::optional<std::string> misplaced_column(std::span<const excel::Cell> header, std::span<const std::string> fields,
                                            std::uint32_t first_column) {
  for (std::uint32_t column = first_column; const std::string& field : fields) {
    if (column >= header.size() || !names(header[column], field)) {
      const auto found = std::ranges::find_if(header, [&](const excel::Cell& cell) { return names(cell, field); });
      if (found != header.end()) {
        return fmt::format(
            "the header has {} in column {}, but that field reads column {}. List the fields in the "
            "sheet's order",
            shown(field), excel::column_letters(found - header.begin()), excel::column_letters(column));
      }
    }
    ++column;
  }
  return std::nullopt;
}

std::optional<std::string> misplaced_header(std::span<const excel::Cell> cells, std::uint32_t row,
                                            std::span<const std::string> fields) {
  const auto found = std::ranges::search(cells, fields, names);
  if (found.empty()) return std::nullopt;
  return fmt::format(
      "row {} looks like the header, and is read as values. To skip it, set the sheet's start row to {} "
      "and its start column to {}",
      row + 1, row, found.begin() - cells.begin());
}

}  // namespace samovar
