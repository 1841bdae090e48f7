#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <pugixml.hpp>

#include "base/file.h"
#include "formats/excel/references.h"
#include "formats/excel/workbook.h"

namespace samovar::excel {

/// The rows of an .xlsx sheet being changed. Stored rows stay as text, and are parsed only when touched. Written rows
/// go to a temporary file with their strings inline, so they take no memory.
class XlsxRows {
 public:
  void add_stored(std::uint32_t row, std::string xml);
  std::uint32_t count() const { return count_; }

  std::optional<StyleId> style_at(Address cell);
  void set_height(std::uint32_t row, double points);
  /// Keeps the formulas right. On the insertion's `own_sheet`, it also moves the rows.
  void insert(const RowInsertion& insertion, bool own_sheet);
  void drop_formula_results();

  void write(Address first, std::span<const StyledCell> cells);
  /// Appends all rows to `out`.
  void finish(File& out);

 private:
  /// A stored row in which every cell has its address. It lasts until another is parsed.
  pugi::xml_node parsed(std::uint32_t row);
  /// Calls `change` with each cell of the stored rows that has a formula.
  void change_formulas(const std::function<void(pugi::xml_node cell)>& change);
  void unshare_formulas();
  void merge(Address first, std::span<const StyledCell> cells);
  void pass_rows_before(std::uint32_t row);

  std::map<std::uint32_t, std::string> stored_;
  std::uint32_t count_ = 0;
  pugi::xml_document parsed_;
  std::optional<std::uint32_t> parsed_row_;
  bool unshared_ = false;
  std::vector<std::string> letters_;  ///< Of each column written.
  std::string pending_;
  File passed_;
};

}  // namespace samovar::excel
