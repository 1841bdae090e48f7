#include "formats/text/line_layout.h"

#include <utility>

#include "value/text.h"

namespace samovar {
namespace {

bool matches(const LineFilter& filter, std::string_view line) {
  if (filter.text.empty()) return false;
  if (filter.position < 0) return line.contains(filter.text);
  const auto from = static_cast<std::size_t>(filter.position);
  return text::equal_ignoring_case(text::substring(line, from, from + text::length(filter.text)), filter.text);
}

}  // namespace

DataLines::DataLines(TextReader& reader, const Dialect& dialect, const LineLayout& layout)
    : reader_(reader), dialect_(dialect), layout_(layout) {
  for (int i = 0; i < layout.title_lines && reader.next_record({.keeps_blank_lines = true}); ++i) continue;
  for (int i = 0; i < layout.header_lines; ++i) {
    auto line = reader.next_record(dialect);
    if (!line) break;
    header_.push_back(std::move(*line));
  }
  counted_ = header_.size();
}

bool DataLines::passes(const std::string& line) {
  bool needs_match = false, matched = false;
  for (const LineFilter& filter : layout_.filters) {
    needs_match |= filter.keeps;
    if (!matches(filter, line)) continue;
    if (!filter.keeps) {
      stopped_ = filter.stops;
      return false;
    }
    matched = true;
  }
  return matched || !needs_match;
}

std::optional<TextRecord> DataLines::next_kept_line() {
  while (!stopped_) {
    auto line = reader_.next_record(dialect_);
    if (!line || passes(line->text)) return line;
  }
  return std::nullopt;
}

std::optional<TextRecord> DataLines::next_line() {
  // The last page may be short, and its footer still ends the file.
  while (std::cmp_less_equal(held_.size(), layout_.footer_lines)) {
    auto line = next_kept_line();
    if (!line) return std::nullopt;
    held_.push_back(std::move(*line));
  }
  TextRecord line = std::move(held_.front());
  held_.pop_front();
  return line;
}

std::optional<TextRecord> DataLines::next_row() {
  if (peeked_) return std::exchange(peeked_, std::nullopt);
  if (rows_on_page_ > 0 && rows_on_page_ == layout_.rows_per_page) {
    for (int i = 0; i < layout_.footer_lines + layout_.header_lines && next_line(); ++i) ++counted_;
    rows_on_page_ = 0;
  }
  auto row = next_line();
  if (!row) return row;
  for (int i = 0; i < layout_.wraps; ++i) {
    const auto more = next_line();
    if (!more) break;
    row->text += more->text;
  }
  if (layout_.rows_per_page) ++rows_on_page_;
  return row;
}

bool DataLines::is_plain() const {
  return layout_.footer_lines == 0 && layout_.wraps == 0 && !layout_.rows_per_page && layout_.filters.empty();
}

std::vector<TextRecord> DataLines::peek() {
  constexpr std::size_t kLongestTitle = 10;
  if (is_plain()) return reader_.peek_records(dialect_, kLongestTitle);
  if (!peeked_) peeked_ = next_row();
  return peeked_ ? std::vector{*peeked_} : std::vector<TextRecord>();
}

std::optional<TextChunk> DataLines::next(std::optional<std::uint64_t> limit) {
  if (is_plain() && !limit) return reader_.next_chunk(dialect_);
  TextChunk chunk;
  while (!limited_ && chunk.text.size() < TextReader::chunk_bytes()) {
    const auto row = next_row();
    if (!row) break;
    chunk.text.append(row->text);
    chunk.text.push_back('\n');
    chunk.lines.push_back(row->line);
    ++counted_;
    limited_ = limit && counted_ >= *limit;
  }
  return chunk.lines.empty() ? std::nullopt : std::optional(std::move(chunk));
}

}  // namespace samovar
