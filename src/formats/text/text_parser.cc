#include "formats/text/text_parser.h"

#include <algorithm>
#include <cstring>

#include "base/ascii.h"
#include "formats/encoding.h"
#include "value/settings.h"
#include "value/text.h"

namespace samovar {
namespace {

bool is_blank(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; });
}

/// Fixed-width cells are mostly padding, which this passes over eight bytes at a time.
std::string_view trimmed_cell(std::string_view cell, Trim trim) {
  if (trim != Trim::Left) {
    while (cell.ends_with("        ")) cell.remove_suffix(8);
    while (cell.ends_with(' ')) cell.remove_suffix(1);
  }
  return text::trimmed(cell, trim);
}

/// Kettle ignores case, and spaces after the word.
bool spells(std::string_view text, std::string_view word) {
  return text.size() >= word.size() && text.find_first_not_of(' ', word.size()) == std::string_view::npos &&
         text::equal_ignoring_case(text.substr(0, word.size()), word);
}

/// Where the first `bytes` of a line end, counted as the file's encoding has them.
std::size_t after_bytes(std::string_view line, std::size_t bytes, Encoding& encoding) {
  Buffer encoded;
  std::string_view rest = line;
  while (!rest.empty() && encoded.size() < bytes) {
    const std::string_view before = rest;
    text::take_character(rest);
    encoding.encode(before.substr(0, before.size() - rest.size()), encoded);
  }
  return line.size() - rest.size();
}

}  // namespace

/// Reads one field from the cells of one chunk.
class TextParser::ColumnReader {
 public:
  ColumnReader(const TextParser& owner, std::size_t index, const CellTable& table, bool all_valid,
               std::vector<ParsedText::Fault>& faults)
      : format_(owner.format_),
        spec_(format_.fields[index]),
        parser_(owner.parsers_[index]),
        column_(*format_.columns[index]),
        table_(table),
        all_valid_(all_valid),
        faults_(faults),
        values_(spec_.field.type, table.rows(), is_string() ? total_bytes() + CellTable::kSlack : 0) {}

  Column read() {
    const bool always_special = !all_valid_ || keeps_spelling();
    if (is_string()) {
      const Trim trim = spec_.field.trim;
      each_cell([&](std::size_t row, std::string_view cell) {
        if (always_special || may_be_null(cell)) return add(row, cell);
        add_string(trim == Trim::None ? cell : trimmed_cell(cell, trim));
      });
    } else {
      each_cell([&](std::size_t row, std::string_view cell) {
        if (always_special || may_be_null(cell) || !parser_.parse(cell, values_)) add(row, cell);
      });
    }
    if (!notes_) return values_.finish();
    notes_at(table_.rows());
    return values_.finish().with_notes(notes_->finish());
  }

 private:
  bool is_string() const { return spec_.field.type == Type::String; }
  /// A quick test that lets most cells pass the rules for blanks, null_if and if_null.
  bool may_be_null(std::string_view cell) const {
    if (cell.empty() || !format_.blanks_are_empty) return cell.empty();
    if (spec_.null_if.empty()) return is_blank(cell);
    return ascii::lower(cell[0]) == ascii::lower(spec_.null_if[0]) || ((cell[0] | spec_.null_if[0]) & 0x80) != 0;
  }
  /// Only where Text file output would write it: see RowFormat.
  bool keeps_spelling() const {
    const Field& field = spec_.field;
    return format_.lazy && !is_string() && field.trim == Trim::None &&
           (!is_numeric(field.type) || field.mask.empty() || !field.grouping_symbol.empty());
  }

  template <class Visit>
  void each_cell(const Visit& visit) const {
    for (std::size_t row = 0, rows = table_.rows(); row < rows; ++row) visit(row, table_.text(row, column_));
  }
  std::size_t total_bytes() const {
    std::size_t bytes = 0;
    each_cell([&](std::size_t, std::string_view cell) { bytes += cell.size(); });
    return bytes;
  }

  /// Copying a fixed length is faster than copying a few bytes.
  void add_string(std::string_view cell) {
    Buffer& out = values_.text_buffer();
    if (cell.size() <= CellTable::kSlack) {
      std::memcpy(out.room(CellTable::kSlack), cell.data(), CellTable::kSlack);
      out.advance(cell.size());
    } else {
      out.append(cell);
    }
    values_.end_text();
  }

  void add(std::size_t row, std::string_view cell) {
    const bool empty_is_value = is_string() && value_settings().empty_string_differs_from_null;
    if (!all_valid_ && !is_valid_utf8(cell)) return fail(row, invalid_bytes(cell), is_string() || format_.lazy);
    if (format_.blanks_are_empty) {
      const bool is_null = cell.empty() || cell == spec_.null_if;
      const auto is_empty = [&] { return spec_.null_if.empty() ? is_blank(cell) : spells(cell, spec_.null_if); };
      if (!spec_.if_null.empty() && (is_null || is_empty())) {
        cell = spec_.if_null;
      } else if (is_null && !empty_is_value) {
        return values_.add_null();
      }
      if (is_empty()) cell = {};
    } else if (cell.empty() && !(empty_is_value && table_.has(row, column_))) {
      return values_.add_null();
    }
    if (is_string()) return values_.add_text(text::trimmed(cell, spec_.field.trim));
    if (!parser_.parse(cell, values_)) return fail(row, parser_.explain(cell).message(), format_.lazy);
    if (keeps_spelling() && !is_blank(cell)) notes_at(row).add_text(cell);
  }

  std::string invalid_bytes(std::string_view cell) const {
    return fmt::format(
        "{} is not valid {}. Kettle would have put U+FFFD in place of the bad bytes. Set the step's "
        "encoding to the file's, which is often windows-1252",
        shown(cell), format_.encoding);
  }

  void fail(std::size_t row, std::string_view reason, bool when_used) {
    values_.add_null();
    std::string message = fmt::format("{}, line {}: {}", format_.file, table_.lines()[row], reason);
    if (when_used) return notes_at(row).add_text(message);
    faults_.push_back({static_cast<Row>(row), Error(std::move(message)).in_field(spec_.field.name)});
  }

  /// The notes, ready for that row's.
  ColumnBuilder& notes_at(std::size_t row) {
    if (!notes_) notes_.emplace(Type::String, table_.rows());
    while (notes_->size() < row) notes_->add_null();
    return *notes_;
  }

  const TextFormat& format_;
  const TextField& spec_;
  const Parser& parser_;
  const std::size_t column_;
  const CellTable& table_;
  const bool all_valid_;
  std::vector<ParsedText::Fault>& faults_;
  ColumnBuilder values_;
  std::optional<ColumnBuilder> notes_;
};

TextParser::TextParser(TextFormat format)
    : format_(std::move(format)), width_(std::min(format_.fields.size(), format_.allowed_width)) {
  for (const TextField& spec : format_.fields) parsers_.emplace_back(spec.field);
  for (const auto& column : format_.columns) width_ = std::max(width_, column ? *column + 1 : 0);
}

void TextParser::cut_fixed_width(CellTable& table) const {
  Encoding encoding(format_.encoding);
  const bool in_bytes = format_.fixed_width == TextFormat::Unit::Bytes && !encoding.is_single_byte();
  const bool is_direct = in_bytes ? encoding.is_utf8() : text::is_ascii(table.all_text());
  const auto offset = [&](std::string_view line, int position) {
    const auto count = static_cast<std::size_t>(position);
    if (is_direct) return std::min(count, line.size());
    return in_bytes ? after_bytes(line, count, encoding) : text::byte_offset(line, count);
  };
  // Counting goes on from the end of the previous field, so that a line is passed over once.
  std::string_view rest;
  int passed = 0;
  table.cut(format_.fields.size(), [&](std::string_view line, std::size_t index) {
    const TextField& spec = format_.fields[index];
    if (index == 0 || spec.position < passed) rest = line, passed = 0;
    if (spec.position > passed) rest.remove_prefix(offset(rest, spec.position - passed));
    const std::string_view part = rest.substr(0, offset(rest, spec.field.length));
    rest.remove_prefix(part.size());
    passed = spec.position + spec.field.length;
    return part;
  });
}

ParsedText TextParser::parse(TextChunk chunk) const {
  // Counting bytes may cut a character in two.
  const bool all_valid = is_valid_utf8(chunk.text.view()) &&
                         (format_.fixed_width != TextFormat::Unit::Bytes || text::is_ascii(chunk.text.view()));
  CellTable table(std::move(chunk), format_.dialect, format_.fixed_width ? 1 : width_, format_.allowed_width,
                  format_.file);
  if (format_.fixed_width) cut_fixed_width(table);
  ParsedText parsed{.lines = table.lines()};
  for (std::size_t row = 0; row < table.rows(); ++row) {
    std::size_t column = 0;
    while (column < table.width() && is_blank(table.text(row, column))) ++column;
    if (column == table.width()) ++parsed.blank_rows;
  }
  for (const auto& [row, column, text] : table.surplus()) {
    parsed.faults.push_back(
        {static_cast<Row>(row),
         Error("{}, line {}: cell {} holds {}, but the header has only {}. Kettle would have dropped it. Enclose any "
               "value that holds the separator, and check that no title comes before the header",
               format_.file, table.lines()[row], column + 1, shown(text), format_.allowed_width)});
  }
  for (std::size_t i = 0; i < format_.fields.size(); ++i) {
    parsed.columns.push_back(format_.columns[i] ? ColumnReader(*this, i, table, all_valid, parsed.faults).read()
                                                : Column::nulls(format_.fields[i].field.type, table.rows()));
  }
  std::ranges::stable_sort(parsed.faults, {}, &ParsedText::Fault::row);
  return parsed;
}

}  // namespace samovar
