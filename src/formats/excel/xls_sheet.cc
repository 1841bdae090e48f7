#include "formats/excel/xls_sheet.h"

#include <algorithm>
#include <array>

#include "formats/excel/xls_formula.h"
#include "formats/excel/xls_globals.h"

namespace samovar::excel::biff {
namespace {

using namespace std::literals;

constexpr U16 kWorksheet = 0x0010;
// The offsets of fields in a ColInfo record.
constexpr std::size_t kFirstColumn = 0, kLastColumn = 2, kColumnWidth = 4, kColumnStyle = 6;

constexpr auto kImmovable = std::to_array<std::pair<Id, std::string_view>>({
    {Id::Note, "comments"},
    {Id::CondFmt, "conditional formats, in .xls"},
    {Id::Dv, "data validation, in .xls"},
    {Id::SxView, "a pivot table"},
    {Id::Feature11, "a table, in .xls"},
});

bool holds_column(const Record& record, U32 column) {
  return record.id == Id::ColInfo && get<U16>(record.data, kFirstColumn) <= column &&
         column <= get<U16>(record.data, kLastColumn);
}

/// A Hyperlink object of [MS-OSHARED].
std::string hyperlink(LinkKind kind, const std::string& target) {
  constexpr auto kStandardLink = "\xD0\xC9\xEA\x79\xF9\xBA\xCE\x11\x8C\x82\x00\xAA\x00\x4B\xA9\x0B"sv;
  constexpr auto kUrlMoniker = "\xE0\xC9\xEA\x79\xF9\xBA\xCE\x11\x8C\x82\x00\xAA\x00\x4B\xA9\x0B"sv;
  constexpr auto kFileMoniker = "\x03\x03\0\0\0\0\0\0\xC0\0\0\0\0\0\0\x46"sv;
  constexpr U32 kHasMoniker = 0x01, kIsAbsolute = 0x02, kHasLocation = 0x08;
  const std::string wide = utf16_bytes(target), start = std::string(kStandardLink) + pack<U32>(2);
  if (kind == LinkKind::Cell) return start + pack<U32, U32>(kHasLocation, wide.size() / 2 + 1) + wide + pack<U16>(0);
  if (kind == LinkKind::Url) {
    return start + pack<U32>(kHasMoniker | kIsAbsolute).append(kUrlMoniker) + pack<U32>(wide.size() + 2) + wide +
           pack<U16>(0);
  }
  // A file's path comes twice: in bytes, and in UTF-16.
  return start + pack<U32>(kHasMoniker).append(kFileMoniker) + pack<U16, U32>(0, target.size() + 1) + target +
         pack<U8, U16, U16>(0, 0xFFFF, 0xDEAD) + std::string(20, '\0') +
         pack<U32, U32, U16>(wide.size() + 6, wide.size(), 3) + wide;
}

}  // namespace

XlsSheet::XlsSheet(const Workbook& workbook, Globals& globals)
    : XlsSheet(workbook, globals,
               {{Id::Bof, pack<U16, U16, U16, U16, U32, U32>(kVersion, kWorksheet, 0x0DBB, 0x07CC, 0, 6)},
                {Id::WsBool, pack<U16>(0x04C1)},
                {Id::DefColWidth, pack<U16>(8)},
                {Id::Dimensions, ""},
                {Id::Window2, pack<U16, U16, U16, U32, U32, U32>(0x00B6, 0, 0, 64, 0, 0)},
                {Id::Eof, ""}}) {}

XlsSheet::XlsSheet(const Workbook& workbook, Globals& globals, Records records)
    : workbook_(workbook), globals_(globals), records_(std::move(records)) {
  if (!is_worksheet()) return;
  if (!has(Id::Dimensions)) throw damaged();
  cells_.take_from(records_);
}

bool XlsSheet::is_worksheet() const { return get<U16>(records_.front().data, 2) == kWorksheet; }

bool XlsSheet::has(Id id) const { return std::ranges::contains(records_, id, &Record::id); }

Records::iterator XlsSheet::window() {
  const auto found = std::ranges::find_last(records_, Id::Window2, &Record::id).begin();
  return found != records_.end() ? found : found - 1;
}

StyleId XlsSheet::column_style(std::uint32_t column) const {
  const auto found = std::ranges::find_if(records_, [&](const Record& record) { return holds_column(record, column); });
  return found != records_.end() ? get<U16>(found->data, kColumnStyle) : globals_.default_style();
}

void XlsSheet::write_row(Address first, std::span<const StyledCell> cells) {
  for (const StyledCell& cell : cells) {
    cells_.put(cell_record(first, cell));
    ++first.column;
  }
}

Record XlsSheet::cell_record(Address place, const StyledCell& styled) {
  constexpr U8 kNumError = 0x24;
  constexpr U16 kAlwaysCalculate = 0x03;
  const Cell& cell = styled.cell;
  const std::string start = pack<U16, U16, U16>(place.row, place.column, styled.style);
  switch (cell.kind) {
    case Cell::Kind::Empty: break;
    case Cell::Kind::Number:
    case Cell::Kind::Date: return {Id::Number, start + pack<double>(cell.number)};
    case Cell::Kind::Text: return {Id::LabelSst, start + pack<U32>(globals_.add_string(cell.text))};
    case Cell::Kind::Boolean: return {Id::BoolErr, start + pack<U8, U8>(cell.number != 0, 0)};
    case Cell::Kind::Error: return {Id::BoolErr, start + pack<U8, U8>(kNumError, 1)};
    case Cell::Kind::Formula: {
      const std::string tokens = compile_formula(cell.text, [&](const std::string& name) {
        const auto sheet = workbook_.find_sheet(name);
        if (!sheet) throw Error("the formula {} names a sheet that the workbook lacks", shown(cell.text));
        return globals_.link_to(*sheet);
      });
      return {Id::Formula,
              start + pack<double, U16, U32, U16>(0, kAlwaysCalculate, kNotCalculated, tokens.size()) + tokens};
    }
  }
  return {Id::Blank, start};
}

void XlsSheet::add_link(Address cell, LinkKind kind, const std::string& target) {
  added_links_[cell] = {
      Id::HLink, pack<U16, U16, U16, U16>(cell.row, cell.row, cell.column, cell.column) + hyperlink(kind, target)};
}

void XlsSheet::store_links() {
  if (added_links_.empty()) return;
  std::erase_if(records_, [&](const Record& record) {
    if (record.id != Id::HLink && record.id != Id::HLinkTooltip) return false;
    const std::size_t range = record.id == Id::HLink ? 0 : 2;
    return added_links_.contains({.row = get<U16>(record.data, range), .column = get<U16>(record.data, range + 4)});
  });
  const auto links = std::views::values(added_links_);
  records_.insert(first_of(records_, window(), {Id::HLink, Id::DVal, Id::CodeName, Id::SheetExt, Id::FeatHdr}),
                  links.begin(), links.end());
}

void XlsSheet::widen_column(std::uint32_t column, double characters) {
  auto own = std::ranges::find_if(records_, [&](const Record& record) { return holds_column(record, column); });
  if (own == records_.end()) {
    const auto after = std::ranges::find_if(records_, [&](const Record& record) {
      return record.id == Id::Dimensions || (record.id == Id::ColInfo && get<U16>(record.data, kFirstColumn) > column);
    });
    own = records_.insert(after,
                          {Id::ColInfo, pack<U16, U16, U16, U16, U32>(column, column, 0, globals_.default_style(), 2)});
  }
  const Record range = *own;
  if (get<U16>(range.data, kFirstColumn) < column) {
    own = records_.insert(own, range);
    set<U16>((own++)->data, kLastColumn, column - 1);
  }
  const U16 width = std::max(static_cast<U16>(characters * 256), get<U16>(range.data, kColumnWidth));
  own->data.replace(0, kColumnStyle, pack<U16, U16, U16>(column, column, width));
  if (get<U16>(range.data, kLastColumn) > column && column + 1 < kColumns) {
    set<U16>(records_.insert(own + 1, range)->data, kFirstColumn, column + 1);
  }
}

void XlsSheet::protect(std::string_view password) {
  constexpr std::array kLocks{Id::Protect, Id::ScenarioProtect, Id::ObjProtect, Id::Password};
  const auto head = std::ranges::subrange(records_.begin(), first_of(records_, records_.begin(), {Id::Dimensions}));
  const auto old =
      std::ranges::remove_if(head, [&](const Record& record) { return std::ranges::contains(kLocks, record.id); });
  records_.erase(old.begin(), old.end());
  for (const Id id : kLocks) {
    records_.insert(first_of(records_, records_.begin(), {Id::DefColWidth, Id::ColInfo, Id::Dimensions}),
                    {id, pack<U16>(id == Id::Password ? password_hash(password) : 1)});
  }
}

void XlsSheet::forget_code_name() {
  std::erase_if(records_, [](const Record& record) { return record.id == Id::CodeName; });
}

void XlsSheet::set_selected(bool selected) {
  constexpr U16 kSelectedAndShown = 0x0600;
  if (!has(Id::Window2)) return;
  std::string& data = window()->data;
  set<U16>(data, 0, (get<U16>(data, 0) & ~kSelectedAndShown) | (selected ? kSelectedAndShown : 0));
}

void XlsSheet::force_recalculation() {
  if (is_worksheet() && !has(Id::Uncalced)) records_.insert(records_.begin() + 1, {Id::Uncalced, pack<U16>(0)});
}

void XlsSheet::insert_rows(const RowInsertion& insertion, bool own_sheet, const std::vector<bool>& links) {
  const RowMover moved = row_mover(insertion, own_sheet, links);
  cells_.adjust_formulas(moved);
  for (Record& record : records_) {
    if (record.id == Id::Brai) move_rows(record.data, 8, get<U16>(record.data, 6), moved);  // A chart's series.
  }
  if (!own_sheet) return;

  for (const auto& [id, what] : kImmovable) {
    if (has(id)) throw cannot_move(what);
  }
  cells_.insert(insertion);
  for (Record& record : records_) {
    const auto move_range = [&](std::size_t at) {
      for (const std::size_t row : {at, at + 2}) set<U16>(record.data, row, moved({}, get<U16>(record.data, row)));
    };
    if (record.id == Id::HLink) move_range(0);
    if (record.id == Id::HLinkTooltip) move_range(2);
    if (record.id != Id::MergeCells) continue;
    for (std::size_t at = 2; at + 8 <= record.data.size(); at += 8) move_range(at);
  }
}

void XlsSheet::write(std::string& stream) {
  store_links();
  const auto table = is_worksheet() ? first_of(records_, records_.begin(), {Id::Dimensions}) : records_.end();
  for (auto record = records_.begin(); record != records_.end(); ++record) {
    if (record == table) {
      cells_.write(stream);
    } else {
      append_record(*record, stream);
    }
  }
}

RowMover row_mover(const RowInsertion& insertion, bool own_sheet, const std::vector<bool>& links) {
  return [=](std::optional<U16> link, U16 row) -> U16 {
    const bool is_affected = link ? *link < links.size() && links[*link] : own_sheet;
    return is_affected ? insertion.moved(row, kRows) : row;
  };
}

}  // namespace samovar::excel::biff
