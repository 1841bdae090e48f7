#include "formats/excel/xls_rows.h"

#include <algorithm>
#include <ranges>

#include "formats/excel/xls_formula.h"
#include "formats/excel/xls_tokens.h"

namespace samovar::excel::biff {
namespace {

constexpr std::size_t kStyleAt = 4, kRowsPerBlock = 32;
// Where each kind of record has the size of its formula, which the tokens follow.
constexpr std::size_t kFormulaSizeAt = 20, kSharedSizeAt = 8, kArraySizeAt = 12;
constexpr std::size_t kFormulaFlagsAt = 14;
constexpr U16 kIsShared = 0x08;

bool is_cell(Id id) {
  return id == Id::Blank || id == Id::Number || id == Id::Rk || id == Id::LabelSst || id == Id::Label ||
         id == Id::RString || id == Id::BoolErr || id == Id::Formula;
}

bool follows_cell(Id id) {
  return id == Id::String || id == Id::ShrFmla || id == Id::Array || id == Id::Table || id == Id::Continue;
}

Address address_of(const Record& cell) { return {.row = get<U16>(cell.data, 0), .column = get<U16>(cell.data, 2)}; }

std::string plain_row() { return pack<U16, U16, U16, U16, U32, U32>(0, 0, 0, 255, 0, 0x000F'0100); }

}  // namespace

void CellTable::take_from(Records& records) {
  Records others;
  StoredCell* last = nullptr;
  int depth = 0;  // A chart on the sheet nests its own records, among them cells.
  for (Record& record : records) {
    const Id id = record.id;
    depth += id == Id::Bof ? 1 : id == Id::Eof ? -1 : 0;
    if (last != nullptr && follows_cell(id)) {
      has_shared_formulas_ |= id == Id::ShrFmla;
      last->attached.push_back(std::move(record));
      continue;
    }
    last = nullptr;
    if (depth == 1 && is_cell(id)) {
      last = &place(address_of(record));
      *last = {.record = std::move(record)};
    } else if (depth == 1 && (id == Id::MulRk || id == Id::MulBlank)) {
      const std::size_t size = id == Id::MulRk ? 6 : 2;
      Address cell = address_of(record);
      for (std::size_t at = kStyleAt; at + size + 2 <= record.data.size(); at += size, ++cell.column) {
        place(cell).record = {id == Id::MulRk ? Id::Rk : Id::Blank,
                              pack<U16, U16>(cell.row, cell.column) + record.data.substr(at, size)};
      }
    } else if (depth == 1 && id == Id::Row) {
      const U16 row = get<U16>(record.data, 0);
      rows_[row].header = std::move(record.data);
    } else {
      others.push_back(std::move(record));
    }
  }
  records = std::move(others);
}

CellTable::StoredCell& CellTable::place(Address cell) {
  std::vector<StoredCell>& cells = rows_[cell.row].cells;
  const auto found = std::ranges::lower_bound(cells, cell.column, {}, &StoredCell::column);
  if (found != cells.end() && found->column() == cell.column) return *found;
  return *cells.insert(found, {.record = {Id::Blank, pack<U16, U16, U16>(cell.row, cell.column, 0)}});
}

std::optional<StyleId> CellTable::style_at(Address cell) const {
  const auto row = rows_.find(cell.row);
  if (row == rows_.end()) return std::nullopt;
  const auto found = std::ranges::find(row->second.cells, cell.column, &StoredCell::column);
  if (found == row->second.cells.end()) return std::nullopt;
  return get<U16>(found->record.data, kStyleAt);
}

void CellTable::put(Record record) {
  StoredCell& stored = place(address_of(record));
  if (record.id == Id::Blank) return set<U16>(stored.record.data, kStyleAt, get<U16>(record.data, kStyleAt));
  if (std::ranges::contains(stored.attached, Id::Array, &Record::id) ||
      std::ranges::contains(stored.attached, Id::Table, &Record::id)) {
    throw Error("cannot overwrite the array formula in cell {}", address_of(record).to_string());
  }
  if (stored.record.id == Id::Formula) unshare_formulas();
  stored = {.record = std::move(record)};
}

void CellTable::set_height(U32 row, double points) {
  constexpr std::size_t kHeightAt = 6, kFlagsAt = 12;
  constexpr U16 kCustomHeight = 0x40;
  std::string& header = rows_[row].header;
  if (header.empty()) header = plain_row();
  set<U16>(header, kHeightAt, static_cast<U16>(points * 20));
  set<U16>(header, kFlagsAt, get<U16>(header, kFlagsAt) | kCustomHeight);
}

// Only the first cell of a shared formula holds its tokens, so the others would break if that cell changed.
void CellTable::unshare_formulas() {
  if (!std::exchange(has_shared_formulas_, false)) return;
  auto cells = rows_ | std::views::values | std::views::transform(&StoredRow::cells) | std::views::join;
  std::map<Address, std::string> shared;
  for (StoredCell& cell : cells) {
    const auto found = std::ranges::find(cell.attached, Id::ShrFmla, &Record::id);
    if (found == cell.attached.end()) continue;
    if (found->data.size() < kSharedSizeAt) throw damaged();
    shared[address_of(cell.record)] = found->data.substr(kSharedSizeAt);
    cell.attached.erase(found);
  }
  for (StoredCell& cell : cells) {
    std::string& data = cell.record.data;
    constexpr std::size_t kTokensAt = kFormulaSizeAt + 2;
    if (cell.record.id != Id::Formula || get<Token>(data, kTokensAt) != Token::Exp) continue;
    const auto found = shared.find({.row = get<U16>(data, kTokensAt + 1), .column = get<U16>(data, kTokensAt + 3)});
    if (found == shared.end()) continue;
    data.replace(kFormulaSizeAt, std::string::npos, found->second);
    set<U16>(data, kFormulaFlagsAt, get<U16>(data, kFormulaFlagsAt) & ~kIsShared);
    unshare(data, kTokensAt, get<U16>(data, kFormulaSizeAt), address_of(cell.record));
  }
}

void CellTable::adjust_formulas(const RowMover& moved) {
  unshare_formulas();
  const auto adjust = [&](std::string& data, std::size_t size_at) {
    move_rows(data, size_at + 2, get<U16>(data, size_at), moved);
  };
  for (StoredRow& row : std::views::values(rows_)) {
    for (StoredCell& cell : row.cells) {
      if (cell.record.id == Id::Formula) adjust(cell.record.data, kFormulaSizeAt);
      for (Record& attached : cell.attached) {
        if (attached.id == Id::Array) adjust(attached.data, kArraySizeAt);
      }
    }
  }
}

void CellTable::insert(const RowInsertion& insertion) {
  std::map<U32, StoredRow> moved;
  for (auto& [index, row] : rows_) {
    const U32 new_index = insertion.moved(index, kRows);
    for (StoredCell& cell : row.cells) {
      set<U16>(cell.record.data, 0, new_index);
      for (const Record& attached : cell.attached) {
        const bool is_array = attached.id == Id::Array || attached.id == Id::Table;
        if (is_array && get<U16>(attached.data, 2) >= insertion.at) throw cannot_move("an array formula");
      }
    }
    moved.emplace_hint(moved.end(), new_index, std::move(row));
  }
  rows_ = std::move(moved);
}

void CellTable::write(std::string& stream) const {
  const auto end_of = [](const StoredRow& row) -> U16 { return row.cells.empty() ? 0 : row.cells.back().column() + 1; };
  U16 columns = 0;
  for (const StoredRow& row : std::views::values(rows_)) columns = std::max(columns, end_of(row));
  append_record({Id::Dimensions, pack<U32, U32, U16, U16, U16>(0, row_count(), 0, columns, 0)}, stream);

  for (const auto block : std::views::chunk(rows_, kRowsPerBlock)) {
    for (const auto& [index, row] : block) {
      std::string header = row.header.empty() ? plain_row() : row.header;
      header.replace(0, 6, pack<U16, U16, U16>(index, row.cells.empty() ? 0 : row.cells.front().column(), end_of(row)));
      append_record({Id::Row, std::move(header)}, stream);
    }
    for (const StoredRow& row : std::views::values(block)) {
      for (const StoredCell& cell : row.cells) {
        append_record(cell.record, stream);
        for (const Record& attached : cell.attached) append_record(attached, stream);
      }
    }
  }
}

}  // namespace samovar::excel::biff
