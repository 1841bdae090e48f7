#include "formats/excel/workbook.h"

#include <ranges>

#include "formats/excel/biff.h"
#include "value/text.h"

namespace samovar::excel {

std::unique_ptr<Workbook> Workbook::create(Format format) {
  return format == Format::Xls ? edit_xls(nullptr) : edit_xlsx(nullptr);
}

std::unique_ptr<Workbook> Workbook::open(const File& file) {
  const Format format = format_of(file);
  if (format == Format::Ods) throw Error("an .ods workbook can be read but not written. Save it as .xlsx");
  return format == Format::Xls ? edit_xls(&file) : edit_xlsx(&file);
}

void require_room(Format format, std::uint64_t rows, std::uint64_t columns) {
  const bool is_xls = format == Format::Xls;
  const std::string_view extension = is_xls ? ".xls" : ".xlsx", or_xlsx = is_xls ? ", or write .xlsx" : "";
  if (const std::uint32_t most = is_xls ? biff::kRows : kMaxRows; rows > most) {
    throw Error("the sheet would have more than the {} rows that {} holds. Set \"Split every\"{}", most, extension,
                or_xlsx);
  }
  if (const std::uint32_t most = is_xls ? biff::kColumns : kMaxColumns; columns > most) {
    throw Error("the sheet would have {} columns, and {} holds {}. List fewer fields{}", columns, extension, most,
                or_xlsx);
  }
}

std::optional<std::size_t> Workbook::find_sheet(std::string_view name) const {
  for (std::size_t sheet = 0; sheet < sheet_names_.size(); ++sheet) {
    if (text::equal_ignoring_case(sheet_names_[sheet], name)) return sheet;
  }
  return std::nullopt;
}

std::size_t Workbook::add_sheet(const std::string& name) {
  if (name.empty() || text::length(name) > kMaxSheetName || name.find_first_of(kNotInSheetNames) != std::string::npos ||
      name.starts_with('\'') || name.ends_with('\'')) {
    throw Error("{} cannot name a sheet: use 1 to {} characters, none of {}, and no ' at either end", shown(name),
                kMaxSheetName, kNotInSheetNames);
  }
  append_sheet(name);
  sheet_names_.push_back(name);
  return sheet_names_.size() - 1;
}

StyleId Workbook::style(StyleId base, const StyleChange& change) {
  if (change == StyleChange()) return base;
  const auto [entry, is_new] = styles_.try_emplace({base, change});
  if (is_new) entry->second = derive_style(base, change);
  return entry->second;
}

std::uint16_t password_hash(std::string_view password) {
  const std::u16string units = text::to_utf16(password);
  if (units.empty()) return 0;
  const auto rotated = [](unsigned hash) { return ((hash >> 14) & 1) | ((hash << 1) & 0x7FFF); };
  unsigned hash = 0;
  for (const char16_t unit : std::views::reverse(units)) {
    hash = rotated(hash) ^ ((unit & 0xFF) != 0 ? unit & 0xFF : unit >> 8);
  }
  return rotated(hash) ^ units.size() ^ 0xCE4B;
}

Error not_a_worksheet(std::string_view sheet) {
  return {"sheet {} is a chart or macro, and takes no rows", shown(sheet)};
}

Error cannot_move(std::string_view what) {
  return {"cannot shift rows down on a sheet with {}. Append the rows or overwrite instead", what};
}

}  // namespace samovar::excel
