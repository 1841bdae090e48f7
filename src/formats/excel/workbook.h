#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.h"
#include "formats/excel/workbook_reader.h"
#include "formats/excel/zip_archive.h"

namespace samovar::excel {

/// An index into a workbook's cell styles.
using StyleId = std::uint32_t;

/// An index into Excel's palette, from 8 to 63.
using Colour = std::uint8_t;
constexpr Colour kNoColour = 0, kBlue = 12;

// These two are numbered as in .xls.
enum class Underline : std::uint8_t { None, Single, Double, SingleAccounting = 0x21, DoubleAccounting };
enum class Alignment : std::uint8_t { General, Left, Centre, Right, Fill, Justify };

struct Font {
  std::string name = "Arial";
  int points = 10;
  bool bold = false, italic = false;
  Underline underline = Underline::None;
  Colour colour = kNoColour;
  auto operator<=>(const Font&) const = default;
};

/// How a style differs from another. A default member changes nothing.
struct StyleChange {
  std::string number_format;
  std::optional<Font> font;
  bool as_link = false;  ///< Blue and underlined.
  Colour fill = kNoColour;
  Alignment alignment = Alignment::General;
  std::uint8_t rotation = 0;  ///< 1 to 90 degrees up, 91 to 180 down, or 255 for stacked letters.
  auto operator<=>(const StyleChange&) const = default;
};

struct StyledCell {
  Cell cell;  ///< An empty one keeps the value that the sheet holds.
  StyleId style = 0;
};

enum class LinkKind : std::uint8_t { Url, File, Cell };

/// A worksheet being changed. Rows are written in ascending order, and a row that has been passed is not read again.
class Sheet {
 public:
  virtual ~Sheet() = default;

  /// The rows up to the last that the sheet held, even if that holds only a format.
  virtual std::uint32_t row_count() const = 0;
  /// Nothing if the sheet has no such cell.
  virtual std::optional<StyleId> style_at(Address cell) = 0;
  /// What a new cell in that column looks like.
  virtual StyleId column_style(std::uint32_t column) const = 0;

  virtual void write_row(Address first, std::span<const StyledCell> cells) = 0;
  virtual void add_link(Address cell, LinkKind kind, const std::string& target) = 0;
  /// Only .xlsx takes comments.
  virtual void add_comment(Address cell, const std::string& author, std::string_view text) = 0;
  virtual void widen_column(std::uint32_t column, double characters) = 0;
  /// Before the row is written.
  virtual void set_row_height(std::uint32_t row, double points) = 0;
  virtual void protect(std::string_view password) = 0;
};

/// An .xls or .xlsx workbook being made or changed. It keeps all that it is not asked to change, and a change that
/// would break something else is an Error that names it.
class Workbook {
 public:
  /// With no sheets yet.
  static std::unique_ptr<Workbook> create(Format format);
  static std::unique_ptr<Workbook> open(const File& file);
  virtual ~Workbook() = default;

  Format format() const { return format_; }
  Epoch epoch() const { return epoch_; }

  const std::vector<std::string>& sheet_names() const { return sheet_names_; }
  /// In any case.
  std::optional<std::size_t> find_sheet(std::string_view name) const;
  /// An empty sheet after the others.
  std::size_t add_sheet(const std::string& name);
  /// These two keep the sheet's name and place, so that formulas on other sheets still find it.
  virtual void clear_sheet(std::size_t sheet) = 0;
  virtual void copy_sheet(std::size_t from, std::size_t to) = 0;
  virtual void set_hidden(std::size_t sheet, bool hidden) = 0;
  virtual void activate(std::size_t sheet) = 0;
  /// It lasts until the sheet is cleared or copied over.
  virtual Sheet& sheet(std::size_t sheet) = 0;
  /// Moves the rows from `at` down, and with them all references to them. Call it before writing.
  virtual void insert_rows(std::size_t sheet, std::uint32_t at, std::uint32_t count) = 0;
  /// Has the program that opens the workbook calculate every formula. Call it before writing.
  virtual void force_recalculation() = 0;

  StyleId style(StyleId base, const StyleChange& change);
  /// It ends the workbook's use.
  virtual void save(const WriteBytes& write) = 0;

 protected:
  explicit Workbook(Format format) : format_(format) {}
  virtual void append_sheet(const std::string& name) = 0;
  /// Reuses an equal style, so that nightly appends do not fill the style table.
  virtual StyleId derive_style(StyleId base, const StyleChange& change) = 0;

  std::vector<std::string> sheet_names_;
  Epoch epoch_ = Epoch::Year1900;

 private:
  Format format_;
  std::map<std::pair<StyleId, StyleChange>, StyleId> styles_;
};

constexpr std::size_t kMaxSheetName = 31, kMaxCellText = 32'767;
constexpr std::string_view kNotInSheetNames = "[]:*?/\\";

/// An Error if a sheet of that format has no room for that many.
void require_room(Format format, std::uint64_t rows, std::uint64_t columns);
/// Excel's 16-bit check of a sheet's password; 0 for none.
std::uint16_t password_hash(std::string_view password);
/// The Error for something on a sheet that insert_rows() cannot move.
Error cannot_move(std::string_view what);
Error not_a_worksheet(std::string_view sheet);

/// With null, a new workbook.
std::unique_ptr<Workbook> edit_xls(const File* file);
std::unique_ptr<Workbook> edit_xlsx(const File* file);

}  // namespace samovar::excel
