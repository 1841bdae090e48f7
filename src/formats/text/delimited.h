#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/buffer.h"

namespace samovar {

/// How a text divides into records and cells. LF, CRLF and CR all end a line. With no separator a line is one cell.
struct Dialect {
  std::string separator;
  /// It encloses a cell only where it starts one; elsewhere it is an ordinary character.
  std::string enclosure;
  /// It makes a following separator, enclosure or escape ordinary.
  std::string escape;
  bool keeps_blank_lines = false;
  /// Whether an enclosed line break always reads as LF.
  bool unifies_breaks = false;
  /// If not, a line end also closes an enclosure.
  bool encloses_breaks = true;
  /// A line end is part of a cell until a record has this many.
  std::size_t least_cells = 0;
};

/// Whole records, in UTF-8 that may be invalid.
struct TextChunk {
  Buffer text;
  std::uint64_t first_line = 1;
  /// Each record's line, if they do not simply follow one another.
  std::vector<std::uint64_t> lines;
};

/// Where a record ends in the text that it starts.
struct RecordEnd {
  std::size_t content, next;  ///< Before and after its line end.
  std::uint64_t lines;
};

/// Nothing if the record may go on in text that is yet to come.
std::optional<RecordEnd> first_record(std::string_view text, const Dialect& dialect, bool is_last);
/// How many bytes the complete records at the start of `text` take.
std::size_t whole_records(std::string_view text, const Dialect& dialect);
/// An enclosure that is not closed is an Error that names `file` and `line`.
std::vector<std::string> cells_of(std::string_view record, const Dialect& dialect, std::string_view file,
                                  std::uint64_t line);

/// The records of a chunk, cut into a fixed number of cells.
class CellTable {
 public:
  /// So many bytes after any cell may be read.
  static constexpr std::size_t kSlack = 32;
  static constexpr std::size_t kAnyWidth = std::numeric_limits<std::size_t>::max();

  struct Cell {
    std::uint32_t offset, size;  ///< Both are 0 for a cell that its record lacks.
  };
  /// The first cell of a record that is past the allowed width and not blank.
  struct Surplus {
    std::size_t row, column;
    std::string text;
  };

  /// Keeps the first `width` cells of each record. An enclosure that is not closed is an Error that names `file`.
  CellTable(TextChunk chunk, const Dialect& dialect, std::size_t width, std::size_t allowed_width,
            std::string_view file);

  std::size_t rows() const { return lines_.size(); }
  std::size_t width() const { return width_; }
  std::string_view all_text() const { return text_.view(); }
  std::string_view text(std::size_t row, std::size_t column) const {
    const Cell cell = cells()[row * width_ + column];
    return {text_.data() + cell.offset, cell.size};
  }
  bool has(std::size_t row, std::size_t column) const {
    const Cell cell = cells()[row * width_ + column];
    return (row == 0 && column == 0) || cell.offset != 0;
  }
  const std::vector<std::uint64_t>& lines() const { return lines_; }
  const std::vector<Surplus>& surplus() const { return surplus_; }

  /// Replaces each record's one cell by the `width` parts of it that `part(text, column)` gives.
  template <class Part>
  void cut(std::size_t width, const Part& part) {
    Buffer parts;
    for (std::size_t row = 0; row < rows(); ++row) {
      for (std::size_t column = 0; column < width; ++column) parts.append_raw(cell_at(part(text(row, 0), column)));
    }
    cells_ = std::move(parts);
    width_ = width;
  }

 private:
  const Cell* cells() const { return reinterpret_cast<const Cell*>(cells_.data()); }
  Cell cell_at(std::string_view text) const {
    return {static_cast<std::uint32_t>(text.data() - text_.data()), static_cast<std::uint32_t>(text.size())};
  }

  Buffer text_, cells_;
  std::size_t width_;
  std::vector<std::uint64_t> lines_;
  std::vector<Surplus> surplus_;
};

}  // namespace samovar
