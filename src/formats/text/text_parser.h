#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "formats/text/delimited.h"
#include "value/column.h"
#include "value/convert.h"

namespace samovar {

/// A field of a text file.
struct TextField {
  Field field;
  std::string null_if, if_null;
  int position = -1;  ///< Where it starts in a line of fixed width.
};

/// How the records of one file become values.
struct TextFormat {
  /// What the positions and lengths of fixed-width fields count.
  enum class Unit : std::uint8_t { Characters, Bytes };

  std::string file, encoding;  ///< As they turned out to be, for messages and byte counts.
  Dialect dialect;
  std::optional<Unit> fixed_width;
  std::vector<TextField> fields;
  /// For each field the cell that holds it, if any.
  std::vector<std::optional<std::size_t>> columns;
  /// A cell past this many must be blank.
  std::size_t allowed_width = CellTable::kAnyWidth;
  /// Text file input's reading of blanks, with null_if and if_null.
  bool blanks_are_empty = false;
  /// Values keep their spelling, and one that does not fit is an error only when it is used.
  bool lazy = false;
};

struct ParsedText {
  struct Fault {
    Row row;
    Error error;  ///< It names the file, line, field and value.
  };

  std::vector<Column> columns;
  std::vector<std::uint64_t> lines;  ///< One for each row.
  std::vector<Fault> faults;         ///< By row, then by field. Their cells are NULL.
  std::size_t blank_rows = 0;
};

/// Turns chunks into columns. Several threads may use it at once.
class TextParser {
 public:
  explicit TextParser(TextFormat format);
  ParsedText parse(TextChunk chunk) const;

 private:
  class ColumnReader;
  void cut_fixed_width(CellTable& table) const;

  TextFormat format_;
  std::vector<Parser> parsers_;
  std::size_t width_ = 0;
};

}  // namespace samovar
