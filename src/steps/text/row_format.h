#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/field_use.h"
#include "model/option.h"
#include "value/batch.h"
#include "value/convert.h"

namespace samovar {

/// How a row is spelled as a line: the options that Text file output and Concat fields share.
struct RowFormatOptions {
  struct Item {
    Field field;
    std::string null_text;
  };
  /// Concat fields names its injection keys differently, and its text is not meant to be read back.
  enum class Use : std::uint8_t { File, Concatenation };

  explicit RowFormatOptions(Use use) : use(use) {}
  void declare(Declaration& o);
  FieldUse needs(FieldUse following) const;

  Use use;
  std::string separator, enclosure;
  bool always_encloses = false, never_encloses = true;
  bool padded = false, fast = false;
  bool header = false, footer = false;
  std::string ending;
  std::int64_t split_every = 0;
  std::vector<Item> items;
};

/// Those options, compiled for a layout of rows. Several threads may use it at once.
class RowFormat {
 public:
  RowFormat(const RowFormatOptions& options, const Schema& in, std::string_view line_end);

  const std::string& header() const { return header_; }
  /// A String for each row, with its line end.
  Column lines(const Batch& batch) const;

 private:
  struct Part {
    std::size_t index;
    Field field;
    std::string null_text;
    std::optional<Printer> printer;
    bool as_spelled;  ///< A lazily converted value is written as its source had it.
    bool always_enclosed, enclosed_if_needed;
  };

  Column printed(const Part& part, const Column& values) const;
  Column cells(const Part& part, const Column& values) const;
  bool needs_enclosure(std::string_view text) const;
  void append_enclosed(std::string_view text, Buffer& out) const;

  std::string separator_, enclosure_, line_end_, header_;
  bool for_file_, fast_;
  std::vector<Part> parts_;
};

}  // namespace samovar
