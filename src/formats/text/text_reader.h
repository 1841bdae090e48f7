#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/compression.h"
#include "formats/encoding.h"
#include "formats/text/delimited.h"

namespace samovar {

struct TextRecord {
  std::string text;
  std::uint64_t line = 0;
  bool ends_with_single_byte = false;  ///< LF or CR alone.
};

/// Reads a text file as UTF-8, a record or a chunk of records at a time, in memory that does not grow with it.
class TextReader {
 public:
  /// A byte order mark overrides `encoding`. `name` is what messages call the file.
  TextReader(std::unique_ptr<ByteSource> source, std::string name, std::string_view encoding);

  /// The bytes of text that make a batch's worth of rows.
  static std::size_t chunk_bytes();

  const std::string& name() const { return name_; }
  const Encoding& encoding() const { return encoding_; }

  /// All pass over blank lines unless the dialect keeps them.
  std::optional<TextRecord> next_record(const Dialect& dialect);
  /// Up to `count` records, without consuming them.
  std::vector<TextRecord> peek_records(const Dialect& dialect, std::size_t count);
  std::optional<TextChunk> next_chunk(const Dialect& dialect);

 private:
  std::string_view pending() const { return text_.view().substr(consumed_); }
  /// The record that starts `offset` bytes into the pending text, at `line`. Both move past it.
  std::optional<TextRecord> record_at(std::size_t& offset, std::uint64_t& line, const Dialect& dialect);
  /// Reads at least as much again as is pending, so that a long record is not scanned many times.
  void read_more();

  std::unique_ptr<ByteSource> source_;
  std::string name_;
  Encoding encoding_{"UTF-8"};
  Buffer text_;
  std::size_t consumed_ = 0;
  std::uint64_t line_ = 1;
  bool ended_ = false;
};

}  // namespace samovar
