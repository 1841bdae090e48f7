#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace samovar {

/// Lines of text in aligned columns, for a terminal.
class TextTable {
 public:
  enum class Align : std::uint8_t { Left, Right };
  explicit TextTable(std::vector<Align> columns) : columns_(std::move(columns)) {}

  /// A row may have fewer cells than there are columns. Control characters are shown as escapes.
  void add(std::vector<std::string> cells);
  std::vector<std::string> lines() const;

 private:
  std::vector<Align> columns_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace samovar
