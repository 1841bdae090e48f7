#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formats/excel/references.h"
#include "formats/excel/workbook.h"
#include "formats/excel/xls_records.h"

namespace samovar::excel::biff {

/// Gives the row that a formula should refer to. `link` is absent for a reference to the formula's own sheet.
using RowMover = std::function<U16(std::optional<U16> link, U16 row)>;

/// The rows and cells of an .xls sheet being changed.
class CellTable {
 public:
  /// Takes the records of rows and cells out of a worksheet's.
  void take_from(Records& records);

  U32 row_count() const { return rows_.empty() ? 0 : rows_.rbegin()->first + 1; }
  std::optional<StyleId> style_at(Address cell) const;
  /// `record` is a whole cell record. A Blank over a stored cell only changes its style.
  void put(Record record);
  void set_height(U32 row, double points);

  void adjust_formulas(const RowMover& moved);
  void insert(const RowInsertion& insertion);

  /// Appends the Dimensions record and the rows.
  void write(std::string& stream) const;

 private:
  struct StoredCell {
    Record record;
    Records attached;  ///< A formula's text result, or the shared or array formula that starts here.
    U16 column() const { return get<U16>(record.data, 2); }
  };
  struct StoredRow {
    std::string header;  ///< The Row record, if there is one.
    std::vector<StoredCell> cells;
  };

  StoredCell& place(Address cell);
  void unshare_formulas();

  std::map<U32, StoredRow> rows_;
  bool has_shared_formulas_ = false;
};

}  // namespace samovar::excel::biff
