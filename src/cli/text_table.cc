#include "cli/text_table.h"

#include <algorithm>

#include <fmt/format.h>

namespace samovar {
namespace {

std::string without_controls(std::string_view text) {
  std::string result;
  for (const char c : text) {
    const auto named = std::string_view("\n\r\t").find(c);
    if (named != std::string_view::npos) {
      result += {'\\', "nrt"[named]};
    } else if (static_cast<unsigned char>(c) < ' ' || c == '\x7f') {
      result += fmt::format("\\x{:02x}", c);
    } else {
      result += c;
    }
  }
  return result;
}

/// The terminal cells that it takes, by the same estimate with which fmt pads.
std::size_t display_width(std::string_view text) {
  const std::size_t plenty = 2 * text.size() + 1;
  return plenty - (fmt::formatted_size("{:{}}", text, plenty) - text.size());
}

}  // namespace

void TextTable::add(std::vector<std::string> cells) {
  for (std::string& cell : cells) cell = without_controls(cell);
  rows_.push_back(std::move(cells));
}

std::vector<std::string> TextTable::lines() const {
  std::vector<std::size_t> widths(columns_.size(), 1);
  for (const auto& row : rows_) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], display_width(row[i]));
  }
  std::vector<std::string> lines;
  for (const auto& row : rows_) {
    std::string& line = lines.emplace_back();
    for (std::size_t i = 0; i < row.size(); ++i) {
      line += columns_[i] == Align::Left ? fmt::format("{:<{}}  ", row[i], widths[i])
                                         : fmt::format("{:>{}}  ", row[i], widths[i]);
    }
    line.erase(line.find_last_not_of(' ') + 1);
  }
  return lines;
}

}  // namespace samovar
