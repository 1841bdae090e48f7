#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"
#include "formats/excel/cell.h"
#include "formats/excel/dates.h"

namespace samovar::excel {

enum class Format : std::uint8_t { Xls, Xlsx, Ods };

/// Told by content, whatever the file's name. An encrypted .xlsx file has the container of .xls.
/// Anything else is an Error that says what the file looks like.
Format format_of(const File& file);

struct SheetRow {
  std::uint32_t index = 0;
  std::vector<Cell> cells;  ///< From column A on.

  void set(std::uint32_t column, const Cell& cell) {
    if (column >= cells.size()) cells.resize(column + 1);
    cells[column] = cell;
  }
};

class SheetReader {
 public:
  virtual ~SheetReader() = default;
  /// The next row that the file holds, or null after the last. Rows ascend, with gaps. The row and its texts last
  /// until the next call.
  virtual const SheetRow* next() = 0;
};

/// The values in a workbook's worksheets.
class WorkbookReader {
 public:
  static std::unique_ptr<WorkbookReader> open(const File& file, std::string_view password = {});
  virtual ~WorkbookReader() = default;

  const std::vector<std::string>& sheet_names() const { return sheet_names_; }
  Epoch epoch() const { return dates_.epoch; }
  /// The result must not outlive the workbook.
  virtual std::unique_ptr<SheetReader> read(std::size_t sheet) = 0;

 protected:
  std::vector<std::string> sheet_names_;
  DateStyles dates_;
};

std::unique_ptr<WorkbookReader> read_xls(std::string records);
std::unique_ptr<WorkbookReader> read_xlsx(const File& file);
std::unique_ptr<WorkbookReader> read_ods(const File& file);

}  // namespace samovar::excel
