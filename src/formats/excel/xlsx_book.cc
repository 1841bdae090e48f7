#include "formats/excel/xlsx_book.h"

#include "base/error.h"

namespace samovar::excel {

std::string workbook_part(Package& package) {
  const auto part = package.related("", "officeDocument");
  if (part && part->ends_with(".bin")) throw Error("the workbook is a binary .xlsb file. Save it as .xlsx");
  if (!part || package.xml(*part).name() != std::string_view("workbook")) {
    throw Error("the file is a ZIP archive, but not an .xlsx or .ods workbook");
  }
  return *part;
}

Epoch epoch_of(pugi::xml_node workbook) {
  return workbook.child("workbookPr").attribute("date1904").as_bool() ? Epoch::Year1904 : Epoch::Year1900;
}

}  // namespace samovar::excel
