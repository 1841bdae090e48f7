#include <algorithm>

#include "base/ascii.h"
#include "formats/excel/encryption.h"
#include "formats/excel/workbook.h"
#include "formats/excel/xls_formula.h"
#include "formats/excel/xls_globals.h"
#include "formats/excel/xls_sheet.h"

namespace samovar::excel {
namespace {

using namespace biff;

// The offsets of fields in a BoundSheet record.
constexpr std::size_t kSheetOffset = 0, kSheetState = 4, kSheetName = 6;

class XlsWorkbook : public Workbook {
 public:
  XlsWorkbook() : Workbook(Format::Xls), container_{.is_storage = true} {}

  explicit XlsWorkbook(const File& file) : Workbook(Format::Xls), container_(read_compound_file(file)) {
    if (holds_encrypted_package(container_) || are_encrypted(workbook_stream(container_))) {
      throw Error("an encrypted workbook can be read but not changed. Save it without a password");
    }
    const std::string stream = std::move(workbook_stream(container_));
    // A workbook saved for both Excel 95 and 97 would keep its old values in the second stream.
    const auto is_workbook = [&](const CompoundEntry& entry) {
      return ascii::equal_ignoring_case(entry.name, "Workbook") || ascii::equal_ignoring_case(entry.name, "Book");
    };
    std::erase_if(container_.children, is_workbook);
    globals_ = Globals(read_substream(stream, 0));
    for (const Record& record : globals_.records) {
      if (record.id == Id::Date1904 && get<U16>(record.data, 0) != 0) epoch_ = Epoch::Year1904;
      if (record.id != Id::BoundSheet) continue;
      sheet_names_.push_back(text_in<U8>(record, kSheetName));
      sheets_.push_back(
          std::make_unique<XlsSheet>(*this, globals_, read_substream(stream, get<U32>(record.data, kSheetOffset))));
    }
  }

  void clear_sheet(std::size_t index) override {
    sheet(index);
    sheets_[index] = std::make_unique<XlsSheet>(*this, globals_);
  }

  void copy_sheet(std::size_t from, std::size_t to) override {
    XlsSheet& model = sheet(from);
    if (model.has(Id::MsoDrawing) || model.has(Id::SxView) || model.has(Id::Feature11)) {
      throw Error(
          "cannot copy sheet {} of an .xls workbook, since it has pictures, charts, comments, filters or "
          "tables. Write to that sheet itself, or use .xlsx",
          shown(sheet_names_[from]));
    }
    sheet(to);
    sheets_[to] = std::make_unique<XlsSheet>(model);
    sheets_[to]->forget_code_name();
    sheets_[to]->set_selected(false);
  }

  void set_hidden(std::size_t sheet, bool hidden) override {
    set<U8>(globals_.at(Id::BoundSheet, sheet).data, kSheetState, hidden ? 1 : 0);
  }

  void activate(std::size_t sheet) override {
    constexpr std::size_t kActiveSheet = 10, kSelectedSheets = 14;
    set<U16>(globals_.at(Id::Window1).data, kActiveSheet, sheet);
    set<U16>(globals_.at(Id::Window1).data, kSelectedSheets, 1);
    for (std::size_t other = 0; other < sheets_.size(); ++other) sheets_[other]->set_selected(other == sheet);
  }

  XlsSheet& sheet(std::size_t index) override {
    if (!sheets_[index]->is_worksheet()) throw not_a_worksheet(sheet_names_[index]);
    return *sheets_[index];
  }

  void insert_rows(std::size_t sheet, std::uint32_t at, std::uint32_t count) override {
    const RowInsertion insertion{.at = at, .count = count};
    const std::vector<bool> links = globals_.links_to(sheet);
    for (std::size_t index = 0; index < sheets_.size(); ++index)
      sheets_[index]->insert_rows(insertion, index == sheet, links);
    for (Record& name : globals_.records) {
      if (name.id != Id::Lbl) continue;
      constexpr std::size_t kNameLength = 3, kFormulaSize = 4, kNameFlags = 14;
      const std::size_t name_bytes = get<U8>(name.data, kNameLength) * ((get<U8>(name.data, kNameFlags) & 1) + 1);
      move_rows(name.data, kNameFlags + 1 + name_bytes, get<U16>(name.data, kFormulaSize),
                row_mover(insertion, false, links));
    }
  }

  void force_recalculation() override {
    for (const auto& sheet : sheets_) sheet->force_recalculation();
  }

  void save(const WriteBytes& write) override {
    globals_.store_strings();
    std::string stream;
    std::vector<std::size_t> offset_fields;
    for (const Record& record : globals_.records) {
      if (record.id == Id::BoundSheet) offset_fields.push_back(stream.size() + kHeaderBytes + kSheetOffset);
      append_record(record, stream);
    }
    for (std::size_t index = 0; index < sheets_.size(); ++index) {
      set<U32>(stream, offset_fields[index], stream.size());
      std::exchange(sheets_[index], nullptr)->write(stream);
    }
    container_.children.push_back({.name = "Workbook", .bytes = std::move(stream)});
    write_compound_file(container_, write);
  }

 private:
  void append_sheet(const std::string& name) override {
    globals_.add_sheet(name);
    sheets_.push_back(std::make_unique<XlsSheet>(*this, globals_));
  }

  StyleId derive_style(StyleId base, const StyleChange& change) override { return globals_.derive_style(base, change); }

  CompoundEntry container_;
  Globals globals_;
  std::vector<std::unique_ptr<XlsSheet>> sheets_;
};

}  // namespace

std::unique_ptr<Workbook> edit_xls(const File* file) {
  return file != nullptr ? std::make_unique<XlsWorkbook>(*file) : std::make_unique<XlsWorkbook>();
}

}  // namespace samovar::excel
