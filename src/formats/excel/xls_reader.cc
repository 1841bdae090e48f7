#include <algorithm>
#include <bit>
#include <deque>

#include "formats/excel/biff.h"
#include "formats/excel/workbook_reader.h"

namespace samovar::excel {
namespace {

using namespace biff;

/// The 30-bit form of a number: the top of a double or an integer, perhaps in hundredths.
double rk_value(U32 rk) {
  const double value =
      (rk & 2) != 0 ? static_cast<std::int32_t>(rk) >> 2 : std::bit_cast<double>(std::uint64_t{rk & ~3U} << 32);
  return (rk & 1) != 0 ? value / 100 : value;
}

/// Cells may come in any order, so the sheet is gathered before its first row is given.
class XlsSheetReader : public SheetReader {
 public:
  XlsSheetReader(Cursor records, const std::vector<std::string>& strings, const DateStyles& dates)
      : records_(records), strings_(strings), dates_(dates) {
    if (records_.next() != Id::Bof) throw damaged();
    // A chart on the sheet nests its own records, among them cells.
    for (int depth = 1; depth > 0;) {
      const Id id = records_.next();
      if (id == Id::Bof) ++depth;
      if (id == Id::Eof) --depth;
      if (depth == 1) read_record(id);
    }
    const auto row_of = [](const Placed& placed) { return placed.address.row; };
    if (!std::ranges::is_sorted(cells_, {}, row_of)) std::ranges::stable_sort(cells_, {}, row_of);
  }

  const SheetRow* next() override {
    if (given_ == cells_.size()) return nullptr;
    row_.index = cells_[given_].address.row;
    row_.cells.clear();
    for (; given_ < cells_.size() && cells_[given_].address.row == row_.index; ++given_) {
      row_.set(cells_[given_].address.column, cells_[given_].cell);
    }
    return &row_;
  }

 private:
  struct Placed {
    Address address;
    Cell cell;
  };

  void read_record(Id id) {
    const std::string_view data = records_.rest();
    const auto add = [&](const Cell& cell, U32 columns_on = 0) {
      cells_.push_back({{.row = get<U16>(data, 0), .column = get<U16>(data, 2) + columns_on}, cell});
    };
    switch (id) {
      case Id::Blank:
      case Id::MulBlank: return add({});
      case Id::Number: return add(dates_.number_or_date(get<double>(data, 6), get<U16>(data, 4)));
      case Id::Rk:
      case Id::MulRk:
        for (U32 index = 0, at = 4; at + 6 <= data.size(); ++index, at += 6) {
          add(dates_.number_or_date(rk_value(get<U32>(data, at + 2)), get<U16>(data, at)), index);
        }
        return;
      case Id::LabelSst:
        if (get<U32>(data, 6) >= strings_.size()) throw damaged();
        return add(Cell::of_text(strings_[get<U32>(data, 6)]));
      case Id::Label:
      case Id::RString: records_.skip(6); return add(read_text());
      case Id::BoolErr:
        return add(get<U8>(data, 7) != 0 ? Cell{.kind = Cell::Kind::Error} : Cell::of_boolean(get<U8>(data, 6) != 0));
      case Id::Formula: return add(formula_result(data));
      case Id::String:  // The result of the formula before it.
        if (!cells_.empty()) cells_.back().cell = read_text();
        return;
      default: return;
    }
  }

  Cell read_text() { return Cell::of_text(texts_.emplace_back(records_.read_text(records_.read<U16>()))); }

  Cell formula_result(std::string_view data) const {
    if (get<U16>(data, 12) != 0xFFFF) {
      const auto number = get<double>(data, 6);
      if (number == 0 && get<U32>(data, 16) == kNotCalculated) return {.kind = Cell::Kind::Formula};
      return dates_.number_or_date(number, get<U16>(data, 4));
    }
    constexpr U8 kBoolean = 1, kError = 2;
    const U8 type = get<U8>(data, 6);
    if (type == kBoolean) return Cell::of_boolean(get<U8>(data, 8) != 0);
    return type == kError ? Cell{.kind = Cell::Kind::Error} : Cell::of_text("");
  }

  Cursor records_;
  const std::vector<std::string>& strings_;
  const DateStyles& dates_;
  std::vector<Placed> cells_;
  std::deque<std::string> texts_;
  std::size_t given_ = 0;
  SheetRow row_;
};

class XlsReader : public WorkbookReader {
 public:
  explicit XlsReader(std::string stream) : stream_(std::move(stream)) {
    std::vector<U16> style_formats;
    Cursor records(stream_);
    for (Id id = records.next(); id != Id::Eof; id = records.next()) {
      if (id == Id::Date1904 && records.read<U16>() != 0) dates_.epoch = Epoch::Year1904;
      if (id == Id::Xf) style_formats.push_back(get<U16>(records.rest(), 2));
      if (id == Id::Format) read_format(records);
      if (id == Id::BoundSheet) read_sheet_entry(records);
      if (id == Id::Sst) strings_ = read_shared_strings(records);
    }
    for (const U16 format : style_formats) dates_.add_style(format);
  }

  std::unique_ptr<SheetReader> read(std::size_t sheet) override {
    return std::make_unique<XlsSheetReader>(Cursor(stream_, sheet_offsets_[sheet]), strings_, dates_);
  }

 private:
  void read_format(Cursor& records) {
    const U16 id = records.read<U16>();
    dates_.add_format(id, records.read_text(records.read<U16>()));
  }

  void read_sheet_entry(Cursor& records) {
    const U32 offset = records.read<U32>();
    records.skip(1);
    const bool is_worksheet = records.read<U8>() == 0;
    if (!is_worksheet) return;
    sheet_offsets_.push_back(offset);
    sheet_names_.push_back(records.read_text(records.read<U8>()));
  }

  std::string stream_;
  std::vector<U32> sheet_offsets_;
  std::vector<std::string> strings_;
};

}  // namespace

std::unique_ptr<WorkbookReader> read_xls(std::string records) {
  return std::make_unique<XlsReader>(std::move(records));
}

}  // namespace samovar::excel
