#include "steps/text/text_file_input_options.h"

#include <algorithm>

#include "base/ascii.h"
#include "formats/encoding.h"
#include "value/default_mask.h"

namespace samovar {
namespace {

void declare_filter(Declaration& o, LineFilter& filter) {
  o("filter_string", filter.text, "Filter string", "The text to look for. It may hold variables.")
      .injected_as("FILTER_STRING");
  o("filter_position", filter.position, "Filter position", "Where it must start, from 0; empty for anywhere.")
      .injected_as("FILTER_POSITION");
  o("filter_is_last_line", filter.stops, "Stop on filter", "Read no further in the file.")
      .injected_as("FILTER_LAST_LINE");
  o("filter_is_positive", filter.keeps, "Positive match", "Keep only the lines that match.")
      .injected_as("FILTER_POSITIVE");
}

void declare_field(Declaration& o, InputField& spec) {
  spec.declare(o);
  o("position", spec.position, "Position", "Where it starts in a fixed-width line, from 0.")
      .injected_as("FIELD_POSITION");
  o("nullif", spec.null_if, "Null if", "A text that means NULL, in any case.").injected_as("FIELD_NULL_STRING");
  o("ifnull", spec.if_null, "Default", "The text to read in place of NULL.").injected_as("FIELD_IF_NULL");
  o("repeat", spec.repeats, "Repeat", "NULL takes the value of the row above.").injected_as("FIELD_REPEAT");
}

}  // namespace

void TextFileInputOptions::declare(Declaration& o) {
  list.declare(o);
  from_field.declare(o);
  o("passing_through_fields", passes_through, "Pass through fields", "Keep the fields of the row that named the file.")
      .injected_as("PASS_THROUGH_FIELDS");
  o("add_to_result_filenames", adds_to_result, "Add file names to result", "Hand the files to the job.")
      .injected_as("ADD_FILES_TO_RESULT");
  declare_content(o);
  declare_lines(o);
  o.list("fields/field", fields, declare_field, "Fields", "The columns to read, in the file's order.");
  o("include", adds_name, "Include file name", "Add a field with the file's path.").injected_as("INCLUDE_FILENAME");
  o("include_field", name_field, "File name field", "That field.").injected_as("FILENAME_FIELD");
  o("rownum", adds_number, "Include row number", "Add a field that counts rows from 1.")
      .injected_as("INCLUDE_ROW_NUMBER");
  o("rownum_field", number_field, "Row number field", "That field.").injected_as("ROW_NUMBER_FIELD");
  o("rownumByFile", numbers_by_file, "Row number by file", "Start again in each file.")
      .injected_as("ROW_NUMBER_BY_FILE");
  facts.declare(o);
  declare_errors(o);
}

void TextFileInputOptions::declare_content(Declaration& o) {
  o.choice("file/type", is_fixed, {{"CSV", false}, {"Fixed", true}}, "File type", "Delimited, or of fixed width.")
      .injected_as("FILE_TYPE");
  o("separator", separator, "Separator", "Comes between the fields.").variables().injected_as("SEPARATOR");
  o("enclosure", enclosure, "Enclosure", "May surround a field.").variables().injected_as("ENCLOSURE");
  o("escapechar", escape, "Escape", "Makes the next separator or enclosure ordinary.")
      .variables()
      .injected_as("ESCAPE_CHAR");
  o.ignore("enclosure_breaks", "Kettle allows line breaks in enclosures either way.");
  o.choice("length", unit, {{"Characters", TextFormat::Unit::Characters}, {"Bytes", TextFormat::Unit::Bytes}}, "Length",
           "What fixed positions and lengths count.")
      .injected_as("LENGTH");
  o.choice("file/compression", compression, kCompressions, "Compression", "Of a zip archive, the first file is read.")
      .injected_as("COMPRESSION_TYPE");
  o("file/zipped", zipped, "Zipped", "Kettle 2's way to ask for Zip.");
  o("format", line_ends, "Format", "DOS demands CR LF; Unix and mixed take any line end.").injected_as("FILE_FORMAT");
  o("encoding", encoding, "Encoding", "Empty for UTF-8 or -Dfile.encoding.").variables().injected_as("ENCODING");
  o("date_format_lenient", lenient_dates, "Be lenient when parsing dates", "Unless N, 30 February is a day in March.")
      .injected_as("DATE_FORMAT_LENIENT");
  o("date_format_locale", locale, "Date format locale", "The language of month and day names.")
      .injected_as("DATE_FORMAT_LOCALE");
}

void TextFileInputOptions::declare_lines(Declaration& o) {
  o("header", has_header, "Header", "Skip lines at the top.").injected_as("HEADER_PRESENT");
  o("nr_headerlines", header_lines, "Number of header lines", "How many.").injected_as("NR_HEADER_LINES");
  o("footer", has_footer, "Footer", "Skip lines at the bottom.").injected_as("HAS_FOOTER");
  o("nr_footerlines", footer_lines, "Number of footer lines", "How many.").injected_as("NR_FOOTER_LINES");
  o("line_wrapped", is_wrapped, "Wrapped lines", "Each row takes several lines.").injected_as("HAS_WRAPPED_LINES");
  o("nr_wraps", wraps, "Number of times wrapped", "The lines after a row's first.").injected_as("NR_WRAPS");
  o("layout_paged", is_paged, "Paged layout", "Every page has the header and footer.").injected_as("HAS_PAGED_LAYOUT");
  o("nr_lines_per_page", page_lines, "Lines per page", "The rows on a page.").injected_as("NR_LINES_PER_PAGE");
  o("nr_lines_doc_header", title_lines, "Document header lines", "The lines before the first page.")
      .injected_as("NR_DOC_HEADER_LINES");
  o("noempty", skips_empty_lines, "No empty rows", "Skip empty lines.").injected_as("NO_EMPTY_LINES");
  o("limit", limit, "Limit", "Stop after so many lines, header included; 0 for none.").injected_as("ROW_LIMIT");
  o.list("filters/filter", filters, declare_filter, "Filters", "Texts that make a line be skipped or kept.");
  o("filter", has_old_filter, "Filter", "Kettle 2's single filter is set.");
  o("filter_string", old_filter.text, "Single filter string", "Lines with this text are skipped.");
  o("filter_position", old_filter.position, "Single filter position", "Where it must start.");
}

void TextFileInputOptions::declare_errors(Declaration& o) {
  o("error_ignored", ignores_errors, "Ignore errors",
    "A value that does not fit becomes NULL, and missing files are passed over.")
      .injected_as("IGNORE_ERRORS");
  o("error_line_skipped", skips_bad_lines, "Skip error lines", "Leave out the rows of such values.")
      .injected_as("ERROR_LINES_SKIPPED");
  o("error_count_field", error_count_field, "Error count field", "Gets the number of bad values.")
      .injected_as("ERROR_COUNT_FIELD");
  o("error_fields_field", error_names_field, "Error fields field", "Gets their fields' names, with tabs between.")
      .injected_as("ERROR_FIELDS_FIELD");
  o("error_text_field", error_text_field, "Error text field", "Gets a line of description for each.")
      .injected_as("ERROR_TEXT_FIELD");
  o("skip_bad_files", skips_bad_files, "Skip error files", "Pass over a file that cannot be opened.")
      .injected_as("SKIP_BAD_FILES");
  o("file_error_field", bad_file_field, "Error file field", "Gets its name, on the error hop.")
      .variables()
      .injected_as("FILE_ERROR_FIELD");
  o("file_error_message_field", bad_file_message_field, "File error message field",
    "Gets the reason, on the error hop.")
      .variables()
      .injected_as("FILE_ERROR_MESSAGE_FIELD");
  error_files.declare(o);
}

std::optional<TextFormat::Unit> TextFileInputOptions::fixed_width() const {
  if (!is_fixed) return std::nullopt;
  return encoding.empty() ? TextFormat::Unit::Characters : unit;
}

Dialect TextFileInputOptions::dialect() const {
  if (is_fixed) return {.keeps_blank_lines = !skips_empty_lines};
  return {.separator = separator,
          .enclosure = enclosure,
          .escape = escape == enclosure ? "" : escape,
          .keeps_blank_lines = !skips_empty_lines,
          .unifies_breaks = true};
}

LineLayout TextFileInputOptions::layout() const {
  LineLayout layout{.header_lines = has_header ? std::max(header_lines, 1) : 0,
                    .footer_lines = has_footer ? std::max(footer_lines, 0) : 0,
                    .wraps = is_wrapped ? std::max(wraps, 0) : 0,
                    .rows_per_page = is_paged ? std::optional(page_lines) : std::nullopt,
                    .title_lines = is_paged ? title_lines : 0,
                    .filters = has_old_filter ? std::vector{old_filter} : filters};
  constexpr std::string_view kEncoded = "Base64: ";
  for (LineFilter& filter : layout.filters) {
    if (filter.text.starts_with(kEncoded)) filter.text = from_base64(filter.text.substr(kEncoded.size()));
  }
  return layout;
}

std::vector<TextField> TextFileInputOptions::text_fields() const {
  std::vector<TextField> specs(fields.begin(), fields.end());
  for (TextField& spec : specs) {
    if (spec.field.type == Type::None) spec.field.type = Type::String;
    spec.field.lenient_date = !ascii::equal_ignoring_case(lenient_dates, "N");
    spec.field.date_locale = locale;
  }
  return specs;
}

Schema TextFileInputOptions::fields_after(const Schema& passed, const std::string& step) const {
  std::vector<Field> added;
  for (const TextField& spec : text_fields()) added.push_back(spec.field);
  const auto add = [&](bool wanted, const std::string& name, Type type, int length) {
    if (wanted) added.push_back(new_field(name, type, length, type == Type::Integer ? 0 : -1));
  };
  add(ignores_errors && !error_count_field.empty(), error_count_field, Type::Integer, 10);
  add(ignores_errors && !error_names_field.empty(), error_names_field, Type::String, -1);
  add(ignores_errors && !error_text_field.empty(), error_text_field, Type::String, -1);
  add(adds_name, name_field, Type::String, 100);
  add(adds_number, number_field, Type::Integer, 10);
  std::ranges::copy(facts.fields(), std::back_inserter(added));
  for (Field& field : added) field.origin = step;
  return passed.plus(added);
}

}  // namespace samovar
