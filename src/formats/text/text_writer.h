#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

#include "base/buffer.h"
#include "formats/compression.h"
#include "formats/encoding.h"

namespace samovar {

/// Writes UTF-8 text to a file in any encoding, gathering small pieces into larger writes.
class TextWriter {
 public:
  /// `is_empty` says that the file has no content yet, and so may need a byte order mark.
  TextWriter(std::unique_ptr<ByteSink> sink, std::string_view encoding, bool is_empty)
      : sink_(std::move(sink)), encoding_(encoding), needs_mark_(is_empty) {}

  void write(std::string_view text);
  void close();

  const Encoding& encoding() const { return encoding_; }
  /// The characters that the encoding lacks, and that became '?'.
  std::size_t replaced() const { return replaced_; }

 private:
  void send(std::string_view text);

  std::unique_ptr<ByteSink> sink_;
  Encoding encoding_;
  Buffer pending_;
  std::size_t replaced_ = 0;
  bool needs_mark_;
};

}  // namespace samovar
