#pragma once

#include <pugixml.hpp>

#include "formats/excel/workbook.h"

namespace samovar::excel {

/// The styles part of a new workbook.
extern const char* const kBlankXlsxStyles;

/// Finds or adds the style in the styles part.
StyleId derive_xlsx_style(pugi::xml_node styles, StyleId base, const StyleChange& change);

}  // namespace samovar::excel
