#include "formats/text/text_writer.h"

#include <utility>

namespace samovar {

void TextWriter::write(std::string_view text) {
  // Small, since a step may have thousands of files open.
  constexpr std::size_t kGathered = 8 << 10;
  if (pending_.size() + text.size() > kGathered) {
    send(pending_.view());
    pending_.clear();
  }
  text.size() > kGathered ? send(text) : pending_.append(text);
}

void TextWriter::close() {
  send(pending_.view());
  sink_->close();
}

void TextWriter::send(std::string_view text) {
  if (text.empty()) return;
  if (encoding_.is_utf8()) return sink_->write(text);
  Buffer bytes;
  if (std::exchange(needs_mark_, false)) bytes.append(encoding_.mark());
  replaced_ += encoding_.encode(text, bytes);
  sink_->write(bytes.view());
}

}  // namespace samovar
