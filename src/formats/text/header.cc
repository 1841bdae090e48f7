#include "formats/text/header.h"

#include <algorithm>
#include <utility>

#include "base/ascii.h"

namespace samovar {
namespace {

/// Whether the first cells are the names of the fields.
bool names_fields(const std::vector<std::string>& cells, const std::vector<TextField>& fields) {
  const auto is_name = [](const TextField& spec, const std::string& cell) {
    return same_name(spec.field.name, ascii::trimmed(cell));
  };
  return fields.size() > 1 && cells.size() >= fields.size() &&
         std::equal(fields.begin(), fields.end(), cells.begin(), is_name);
}

void check_separator(std::string_view header, const TextFormat& format) {
  for (const char other : {',', ';', '\t', '|'}) {
    if (std::cmp_less(std::ranges::count(header, other) + 1, format.fields.size())) continue;
    throw Error(
        "{}: the header {} is not divided by the step's separator, {}. Kettle would have read each line into the "
        "first field. Set the separator to {}",
        format.file, shown(header), shown(format.dialect.separator), shown({&other, 1}));
  }
}

}  // namespace

std::vector<std::string> checked_header(DataLines& lines, const TextFormat& format) {
  const auto cells = [&](const TextRecord& line) {
    return cells_of(line.text, format.dialect, format.file, line.line);
  };
  std::vector<std::string> header;
  for (const TextRecord& line : lines.header()) {
    if (auto these = cells(line); these.size() >= header.size()) header = std::move(these);
  }
  const TextRecord* first = lines.peek();
  if (header.empty() || first == nullptr) return header;
  const auto row = cells(*first);
  if (names_fields(row, format.fields) && !names_fields(header, format.fields)) {
    throw Error(
        "{}, line {}: the first row holds the names of the fields, so a title comes before the header. Kettle "
        "would have read the names as data. Remove the title, or count it in Text file input's header lines",
        format.file, first->line);
  }
  if (header.size() == 1 && row.size() < format.fields.size()) check_separator(header[0], format);
  return header;
}

}  // namespace samovar
