#pragma once

#include <map>
#include <string>
#include <vector>

#include "formats/excel/workbook.h"
#include "formats/excel/xls_rows.h"

namespace samovar::excel::biff {

class Globals;

/// A sheet of an .xls workbook, held as its cells and a list of all other records.
class XlsSheet : public Sheet {
 public:
  /// An empty worksheet.
  XlsSheet(const Workbook& workbook, Globals& globals);
  XlsSheet(const Workbook& workbook, Globals& globals, Records records);

  std::uint32_t row_count() const override { return cells_.row_count(); }
  std::optional<StyleId> style_at(Address cell) override { return cells_.style_at(cell); }
  StyleId column_style(std::uint32_t column) const override;

  void write_row(Address first, std::span<const StyledCell> cells) override;
  void add_link(Address cell, LinkKind kind, const std::string& target) override;
  void add_comment(Address, const std::string&, std::string_view) override {}
  void widen_column(std::uint32_t column, double characters) override;
  void set_row_height(std::uint32_t row, double points) override { cells_.set_height(row, points); }
  void protect(std::string_view password) override;

  bool is_worksheet() const;
  bool has(Id id) const;
  /// Drops what ties the sheet to a macro module, of which a copy has none.
  void forget_code_name();
  void set_selected(bool selected);
  void force_recalculation();
  /// `links` says which links stand for the sheet that gets the rows.
  void insert_rows(const RowInsertion& insertion, bool own_sheet, const std::vector<bool>& links);
  void write(std::string& stream);

 private:
  Record cell_record(Address place, const StyledCell& styled);
  /// The sheet's own window. Those of charts on it come before.
  Records::iterator window();
  void store_links();

  const Workbook& workbook_;
  Globals& globals_;
  Records records_;
  CellTable cells_;
  std::map<Address, Record> added_links_;
};

/// Keeps the references of a formula right. `links` is as above.
RowMover row_mover(const RowInsertion& insertion, bool own_sheet, const std::vector<bool>& links);

}  // namespace samovar::excel::biff
