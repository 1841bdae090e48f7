#pragma once

#include <map>
#include <string>
#include <string_view>

#include "formats/excel/cell.h"
#include "formats/excel/package.h"

namespace samovar::excel {

/// Adds to a sheet's comments. Each takes an entry in the comments part, and a box in a legacy VML drawing.
class XlsxComments {
 public:
  /// `drawing` is the sheet's legacyDrawing element, which may be new.
  XlsxComments(Package& package, const std::string& sheet_part, pugi::xml_node drawing);

  /// It replaces any comment on that cell.
  void add(Address cell, const std::string& author, std::string_view text);
  void save();

 private:
  Package& package_;
  pugi::xml_node root_;
  std::string drawing_part_, boxes_;
  std::map<std::string, std::size_t> authors_;
  std::size_t author_count_ = 0;
  std::map<std::string, pugi::xml_node> comments_;
};

}  // namespace samovar::excel
