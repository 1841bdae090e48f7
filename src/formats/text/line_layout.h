#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "formats/text/text_reader.h"

namespace samovar {

struct LineFilter {
  std::string text;
  int position = -1;   ///< Where the text must be, in any case; or anywhere, in the same case.
  bool keeps = false;  ///< Only lines that match such a filter are read. Otherwise those that match are not.
  bool stops = false;  ///< A line that it drops ends the file.
};

/// Which lines of a file are data.
struct LineLayout {
  int header_lines = 0, footer_lines = 0;
  int wraps = 0;  ///< The further lines that each row takes.
  /// With pages, each has the header and the footer, and the title comes once before them.
  std::optional<int> rows_per_page;
  int title_lines = 0;
  std::vector<LineFilter> filters;
};

/// Gives the data of a file in chunks. With only a header that costs nothing; the rest goes line by line.
class DataLines {
 public:
  /// Reads the title and the header. The arguments must outlive it.
  DataLines(TextReader& reader, const Dialect& dialect, const LineLayout& layout);

  const std::vector<TextRecord>& header() const { return header_; }
  /// Data lines, header lines and page footers, as Kettle counts them towards a limit.
  std::uint64_t lines_counted() const { return counted_; }
  /// One or more of the first rows, without consuming them.
  std::vector<TextRecord> peek();
  /// With a `limit`, the file ends at the row with which lines_counted() reaches it.
  std::optional<TextChunk> next(std::optional<std::uint64_t> limit);

 private:
  std::optional<TextRecord> next_kept_line();
  std::optional<TextRecord> next_line();
  std::optional<TextRecord> next_row();
  bool passes(const std::string& line);
  bool is_plain() const;

  TextReader& reader_;
  const Dialect& dialect_;
  const LineLayout& layout_;
  std::vector<TextRecord> header_;
  std::deque<TextRecord> held_;  ///< Lines that may yet be the footer.
  std::optional<TextRecord> peeked_;
  std::uint64_t counted_ = 0;
  int rows_on_page_ = 0;
  bool stopped_ = false, limited_ = false;
};

}  // namespace samovar
