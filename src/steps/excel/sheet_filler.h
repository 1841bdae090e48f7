#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "formats/excel/workbook.h"
#include "value/batch.h"
#include "value/time_zone.h"

namespace samovar {

/// How a field becomes a column of cells.
struct SheetColumn {
  std::string field;
  std::size_t index = 0;  ///< The field's place in the rows.
  std::string title;      ///< Empty for the field's name.
  excel::StyleChange style, title_style;
  std::string style_cell, title_style_cell;  ///< Cells, such as B2 or Styles!B2, whose looks are the starting point.
  std::string link_field, comment_field, author_field;
  bool is_formula = false;
  bool as_text = false;       ///< Whatever its type.
  bool null_as_text = false;  ///< NULL is an empty text, not an empty cell.

  /// The fields that it reads.
  std::vector<std::string> fields() const;
};

/// Writes titles and rows down a sheet from a given cell.
class SheetFiller {
 public:
  /// With `keeps_styles`, the cells that the sheet already has keep their looks.
  SheetFiller(excel::Workbook& workbook, excel::Sheet& sheet, excel::Address first,
              std::span<const SheetColumn> columns, bool keeps_styles);

  void write_titles();
  void write_rows(const Batch& batch);
  /// Makes each column wide enough for what has been written.
  void fit_columns();

 private:
  struct Target {
    const SheetColumn* column;
    std::optional<excel::StyleId> model, title_model;
    std::optional<excel::StyleId> style;  ///< The first value's, which those below it share.
    std::size_t longest_text = 0;
    double largest_number = 0;
  };
  struct Source;

  std::optional<excel::StyleId> style_of_cell(const std::string& reference);
  excel::StyleId value_style(Target& target, excel::Address place, bool is_link);
  excel::Cell cell_of(Target& target, const Source& source, std::size_t row);
  excel::Cell text_cell(Target& target, std::string_view text);
  excel::StyledCell styled_cell(Target& target, const Source& source, std::size_t row, excel::Address place);

  excel::Workbook& workbook_;
  excel::Sheet& sheet_;
  excel::Address next_;
  bool keeps_styles_;
  TimeZone zone_ = TimeZone::local();
  std::vector<Target> targets_;
  std::vector<std::string> spelled_;  ///< For each column, a value of this row that a cell can hold only as text.
};

}  // namespace samovar
