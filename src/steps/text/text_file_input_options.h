#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "formats/text/line_layout.h"
#include "steps/files/error_files.h"
#include "steps/files/file_list.h"
#include "steps/text/input_field.h"

namespace samovar {

/// Text file input's many options, and what they amount to.
struct TextFileInputOptions {
  void declare(Declaration& o);

  bool passes_fields() const { return from_field.enabled && passes_through; }
  Compression compression_used() const { return zipped ? Compression::Zip : compression; }
  std::optional<TextFormat::Unit> fixed_width() const;
  Dialect dialect() const;
  LineLayout layout() const;
  std::vector<TextField> text_fields() const;
  /// The step's fields, after those that are passed through.
  Schema fields_after(const Schema& passed, const std::string& step) const;

  FileList list;
  FilesFromField from_field;
  bool passes_through = false, adds_to_result = true;

  bool is_fixed = false, zipped = false;
  Compression compression = Compression::None;
  TextFormat::Unit unit = TextFormat::Unit::Characters;
  std::string separator, enclosure, escape, encoding, line_ends, locale;
  bool has_header = false, has_footer = false, is_wrapped = false, is_paged = false;
  int header_lines = 1, footer_lines = 1, wraps = 1, page_lines = 1, title_lines = 1;
  bool skips_empty_lines = true;
  std::string lenient_dates;
  std::vector<LineFilter> filters;
  bool has_old_filter = false;
  LineFilter old_filter;
  std::int64_t limit = 0;
  std::vector<InputField> fields;

  bool adds_name = false, adds_number = false, numbers_by_file = false;
  std::string name_field, number_field;
  FileFacts facts{Type::String};

  bool ignores_errors = false, skips_bad_lines = false, skips_bad_files = false;
  std::string error_count_field, error_names_field, error_text_field, bad_file_field, bad_file_message_field;
  ErrorFiles error_files;

 private:
  void declare_content(Declaration& o);
  void declare_lines(Declaration& o);
  void declare_errors(Declaration& o);
};

}  // namespace samovar
