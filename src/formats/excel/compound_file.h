#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"
#include "formats/excel/zip_archive.h"

namespace samovar::excel {

/// An OLE compound file, which is the container of an .xls workbook, or an entry in one: a stream of bytes or a
/// storage of further entries.
struct CompoundEntry {
  std::string name;
  bool is_storage = false;
  std::string bytes;
  std::vector<CompoundEntry> children;
  std::array<std::uint8_t, 16> class_id{};

  /// The child of that name, in any case, or null.
  CompoundEntry* find(std::string_view child);
};

CompoundEntry read_compound_file(const File& file);
void write_compound_file(const CompoundEntry& root, const WriteBytes& write);

}  // namespace samovar::excel
