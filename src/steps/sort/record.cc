#include "steps/sort/record.h"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <utility>

#include "value/packed_values.h"

namespace samovar {
namespace {

/// Columns are packed and unpacked for this many rows at a time, whose records stay in the nearest cache.
constexpr std::size_t kTileRows = 128;

/// The batch's columns and then, if any has notes, each one's notes.
std::vector<Column> parts_of(const Batch& batch) {
  std::vector<Column> parts;
  for (const Column& column : batch.columns()) parts.push_back(column.without_notes());
  if (std::ranges::none_of(batch.columns(), &Column::notes)) return parts;
  const Column none = Column::nulls(Type::String, batch.rows());
  for (const Column& column : batch.columns()) parts.push_back(column.notes() != nullptr ? *column.notes() : none);
  return parts;
}

/// `cursors` are where the values of `entries` end. Only some records may go on with notes.
void attach_notes(std::span<const SortEntry> entries, std::span<const char*> cursors, std::span<Column> columns) {
  std::vector<const char*> noted;
  Rows places(entries.size(), kNoRow);
  for (std::size_t row = 0; row < entries.size(); ++row) {
    if (cursors[row] == std::to_address(entries[row].record.bytes().end())) continue;
    places[row] = static_cast<Row>(noted.size());
    noted.push_back(cursors[row]);
  }
  if (noted.empty()) return;
  for (Column& column : columns) {
    ColumnBuilder builder(Type::String, noted.size());
    unpack_values(noted, builder);
    if (const Column notes = builder.finish(); !notes.all_bytes().empty())
      column = column.with_notes(notes.take(places));
  }
}

}  // namespace

std::uint64_t Record::key_word(std::size_t depth) const {
  const std::size_t size = key().size();
  if (depth >= size) return 0;
  std::uint64_t word = 0;
  std::memcpy(&word, start_ + kHeaderBytes + depth, sizeof word);
  word = std::byteswap(word);
  return size - depth >= sizeof word ? word : word & ~(~std::uint64_t{0} >> (8 * (size - depth)));
}

RecordBlock pack_records(const Batch& batch, const Column& sort_keys) {
  const std::vector<Column> parts = parts_of(batch);
  std::vector<std::size_t> cursors(batch.rows(), Record::kHeaderBytes);
  for (const Column& part : parts) add_packed_sizes(part, cursors);
  std::size_t total = sort_keys.all_bytes().size();
  for (const std::size_t size : cursors) total += size;

  RecordBlock block{.schema = batch.schema()};
  char* bytes = block.bytes.extend(total + kUnpackSlack);
  block.entries.reserve(batch.rows());
  for (std::size_t first = 0, start = 0; first < batch.rows(); first += kTileRows) {
    const std::size_t rows = std::min(kTileRows, batch.rows() - first);
    for (std::size_t row = first; row < first + rows; ++row) {
      const std::string_view key = sort_keys.text(row);
      const std::size_t size = cursors[row] + key.size();
      if (size > std::numeric_limits<std::uint32_t>::max()) throw Error("a row of more than 4 GiB cannot be sorted");
      const std::array header{static_cast<std::uint32_t>(size), static_cast<std::uint32_t>(key.size())};
      std::memcpy(bytes + start, header.data(), sizeof header);
      std::ranges::copy(key, bytes + start + sizeof header);
      block.entries.push_back({0, Record(bytes + start)});
      cursors[row] = start + sizeof header + key.size();
      start += size;
    }
    for (const Column& part : parts)
      pack_values(part.slice(first, rows), false, bytes, std::span(cursors).subspan(first, rows));
    for (SortEntry& entry : std::span(block.entries).subspan(first)) entry.word = entry.record.key_word(0);
  }
  return block;
}

Batch unpack_records(const Schema& schema, std::span<const SortEntry> entries) {
  constexpr std::size_t kAhead = 16, kCacheLine = 64, kUsualText = 16;
  std::vector<ColumnBuilder> builders;
  for (const Field& field : schema) builders.emplace_back(field.type, entries.size(), kUsualText * entries.size());
  std::vector<const char*> cursors(entries.size());
  for (std::size_t first = 0; first < entries.size(); first += kTileRows) {
    const std::size_t rows = std::min(kTileRows, entries.size() - first);
    for (std::size_t row = first; row < first + rows; ++row) {
      if (row + kAhead < entries.size()) entries[row + kAhead].record.prefetch();
      const Record record = entries[row].record;
      for (std::size_t at = kCacheLine; at < record.bytes().size() + kCacheLine; at += kCacheLine)
        __builtin_prefetch(&record.bytes()[std::min(at, record.bytes().size() - 1)]);
      cursors[row] = std::to_address(record.key().end());
    }
    for (ColumnBuilder& builder : builders) unpack_values(std::span(cursors).subspan(first, rows), builder);
  }
  std::vector<Column> columns;
  columns.reserve(builders.size());
  for (ColumnBuilder& builder : builders) columns.push_back(builder.finish());
  attach_notes(entries, cursors, columns);
  return {schema, std::move(columns), entries.size()};
}

}  // namespace samovar
