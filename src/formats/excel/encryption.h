#pragma once

#include <string>
#include <string_view>

#include "base/file.h"
#include "formats/excel/compound_file.h"

/// Workbooks that need a password to open, as [MS-OFFCRYPTO] describes them. An empty password stands for the one with
/// which Excel encrypts a workbook that is only protected. A wrong password is an Error.
namespace samovar::excel {

/// Whether the container holds an encrypted .xlsx workbook.
bool holds_encrypted_package(CompoundEntry& container);
/// That workbook, in a nameless temporary file.
File decrypt_package(CompoundEntry& container, std::string_view password);

/// Whether the records of an .xls workbook are encrypted.
bool are_encrypted(std::string_view records);
void decrypt_records(std::string& records, std::string_view password);

}  // namespace samovar::excel
