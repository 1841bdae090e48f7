#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "formats/excel/workbook.h"
#include "formats/excel/xls_records.h"

namespace samovar::excel::biff {

/// The part of an .xls workbook that its sheets share: strings, styles, and the table by which formulas name sheets.
class Globals {
 public:
  /// Those of a new workbook.
  Globals();
  explicit Globals(Records stored);

  Records records;

  /// The index of a shared string.
  U32 add_string(std::string_view text);
  /// Puts the added strings in `records`.
  void store_strings();

  StyleId default_style() const;
  StyleId derive_style(StyleId base, const StyleChange& change);

  void add_sheet(const std::string& name);
  /// The index by which formulas refer to a sheet of this workbook.
  U16 link_to(std::size_t sheet);
  /// For each such index, whether it stands for just that sheet.
  std::vector<bool> links_to(std::size_t sheet) const;

  /// The record of that id at `index`.
  Record& at(Id id, std::size_t index = 0);
  std::size_t count(Id id) const;

 private:
  /// The position of an equal record among those of its id; it is added if there is none.
  std::size_t intern(Record record);
  U16 format_id(const std::string& code);
  U16 font_id(U16 base, const StyleChange& change);
  /// The position among the SupBook records of the one for this workbook, or else their count.
  std::size_t own_book() const;
  Records::iterator last_string_record();

  U32 stored_strings_ = 0, string_uses_ = 0;
  absl::flat_hash_map<std::string, U32> string_indexes_;
  Records last_strings_;  ///< The string table's last record, and those added after it.
};

}  // namespace samovar::excel::biff
