#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "formats/excel/cell.h"

/// The cell references in a formula's text, or in a list of ranges.
namespace samovar::excel {

/// One end of a range: a cell, a whole row or a whole column.
struct Corner {
  std::optional<std::uint32_t> row, column;
  bool fixed_row = false, fixed_column = false;

  static std::optional<Corner> parse(std::string_view word);
  std::string to_string() const;
};

/// Such as A1, Data!$A$1:B7, 'Last year'!C:C or 3:5.
struct Reference {
  std::string sheet;  ///< Empty for the formula's own.
  Corner first;
  std::optional<Corner> last;
};

/// Consumes a name, number or half of a range; nothing if `text` starts otherwise.
std::string_view take_word(std::string_view& text);
/// Consumes text in quotes, in which a doubled quote stands for one.
std::string take_quoted(std::string_view& text);
/// Consumes a reference, if `text` starts with one.
std::optional<Reference> take_reference(std::string_view& text);

struct RowInsertion {
  std::string_view sheet;
  std::uint32_t at = 0, count = 0;

  /// Where a row goes. References past the `limit` of rows stop there.
  std::uint32_t moved(std::uint32_t row, std::uint32_t limit = kMaxRows) const;
  /// `own_sheet` says whether the formula is on the sheet that gets the rows.
  std::string applied_to(std::string_view formula, bool own_sheet) const;
};

/// The formula of one cell as it reads when copied to another.
std::string copied_formula(std::string_view formula, Address from, Address to);

}  // namespace samovar::excel
