#pragma once

#include <map>
#include <optional>
#include <string>

#include "formats/excel/package.h"
#include "formats/excel/references.h"
#include "formats/excel/workbook.h"
#include "formats/excel/xlsx_comments.h"
#include "formats/excel/xlsx_rows.h"

namespace samovar::excel {

/// A worksheet part, held as its rows and a tree of all else.
class XlsxSheet : public Sheet {
 public:
  XlsxSheet(Package& package, std::string part);

  std::uint32_t row_count() const override { return rows_.count(); }
  std::optional<StyleId> style_at(Address cell) override { return rows_.style_at(cell); }
  StyleId column_style(std::uint32_t column) const override;

  void write_row(Address first, std::span<const StyledCell> cells) override;
  void add_link(Address cell, LinkKind kind, const std::string& target) override;
  void add_comment(Address cell, const std::string& author, std::string_view text) override;
  void widen_column(std::uint32_t column, double characters) override;
  void set_row_height(std::uint32_t row, double points) override { rows_.set_height(row, points); }
  void protect(std::string_view password) override;

  void set_selected(bool selected);
  void insert_rows(const RowInsertion& insertion, bool own_sheet);
  void drop_formula_results() { rows_.drop_formula_results(); }
  /// Hands the part back to the package.
  void save();

 private:
  /// A child of the worksheet element, added if it is absent.
  pugi::xml_node section(const char* name);
  pugi::xml_node columns_holding(std::uint32_t column) const;

  Package& package_;
  std::string part_;
  pugi::xml_document frame_;
  pugi::xml_node root_;
  XlsxRows rows_;
  std::uint32_t columns_written_ = 0;
  std::map<std::string, pugi::xml_node> stored_links_;
  std::optional<XlsxComments> comments_;
};

/// Whether the sheet's tab is selected, which is told without loading its rows.
bool is_selected(const Package& package, const std::string& sheet_part);

/// Keeps the formulas and ranges in a tree right: those of a sheet's settings, a chart, or the workbook's names.
void apply_to_tree(const RowInsertion& insertion, pugi::xml_node root, bool own_sheet);

}  // namespace samovar::excel
