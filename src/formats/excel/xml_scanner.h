#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "formats/excel/zip_archive.h"

namespace samovar::excel {

/// Pulls tokens from a sheet's XML, in constant memory and without copying. Names lose their prefixes. A document
/// type is an Error, so there are no entities but XML's own five. Views last until the scanner moves.
class XmlScanner {
 public:
  enum class Token : std::uint8_t { Open, Close, Text, End };
  struct Attribute {
    std::string_view name, raw_value;
  };

  /// `part` is what messages call the document.
  XmlScanner(ReadBytes read, std::string part);

  /// An empty element gives Open, then Close.
  Token next();
  /// Moves to the next element at any depth inside the one at `depth`. False once that one has closed.
  bool next_inside(int depth);
  /// The same, for its children only.
  bool next_child(int depth);

  /// The number of open elements.
  int depth() const { return depth_; }
  std::string_view name() const { return name_; }
  const std::vector<Attribute>& attributes() const { return attributes_; }
  /// With references resolved; empty if it is absent.
  std::string attribute(std::string_view name) const;
  /// The current token as the document spells it.
  std::string_view raw() const { return {buffer_.data() + start_, end_ - start_}; }

  /// Appends the current Text token, with references resolved.
  void append_text(std::string& out) const;
  /// Appends all the text in the element just opened, and moves to its end.
  void read_text(std::string& out);

  Error damaged(std::string_view how) const;

 private:
  /// Nothing if the buffer ends within the token.
  std::optional<Token> scan();
  const char* scan_open_tag(const char* at);
  bool refill();
  void resolve(std::string_view raw, std::string& out) const;

  ReadBytes read_;
  std::string part_;
  std::string buffer_;
  std::size_t start_ = 0, end_ = 0;  ///< The current token's place in the buffer.
  std::string_view name_, text_;
  std::vector<Attribute> attributes_;
  int depth_ = 0;
  bool closes_itself_ = false, literal_ = false;
};

/// Appends a character in UTF-8.
void append_code_point(char32_t code, std::string& out);

}  // namespace samovar::excel
