#include "formats/excel/cell.h"

#include <charconv>

#include "base/ascii.h"

namespace samovar::excel {

std::optional<Address> Address::parse(std::string_view text) {
  const char* at = text.data();
  const char* end = at + text.size();
  std::uint32_t column = 0, row = 0;
  if (at != end && *at == '$') ++at;
  for (; at != end && column <= kMaxColumns; ++at) {
    const char letter = ascii::upper(*at);
    if (letter < 'A' || letter > 'Z') break;
    column = column * 26 + (letter - 'A' + 1);
  }
  if (at != end && *at == '$') ++at;
  if (std::from_chars(at, end, row).ptr != end) return std::nullopt;
  if (column == 0 || column > kMaxColumns || row == 0 || row > kMaxRows) return std::nullopt;
  return Address{.row = row - 1, .column = column - 1};
}

std::string Address::to_string() const { return column_letters(column) + std::to_string(row + 1); }

std::string column_letters(std::uint32_t column) {
  std::string letters;
  for (std::uint32_t rest = column + 1; rest > 0; rest = (rest - 1) / 26) {
    letters.insert(letters.begin(), static_cast<char>('A' + (rest - 1) % 26));
  }
  return letters;
}

}  // namespace samovar::excel
