#pragma once

#include <string>

#include "formats/excel/dates.h"
#include "formats/excel/package.h"

/// What reading and editing both need of an .xlsx file's workbook part.
namespace samovar::excel {

/// The name of that part. A package that is not a workbook is an Error.
std::string workbook_part(Package& package);
Epoch epoch_of(pugi::xml_node workbook);

}  // namespace samovar::excel
