#include <fast_float/fast_float.h>
#include <simdutf.h>

#include <algorithm>
#include <charconv>
#include <deque>

#include "base/ascii.h"
#include "formats/excel/workbook_reader.h"
#include "formats/excel/xlsx_book.h"
#include "formats/excel/xlsx_text.h"
#include "formats/excel/xml_scanner.h"

namespace samovar::excel {
namespace {

/// Appends the text of the string item just opened, without its phonetic hints.
void read_string_item(XmlScanner& xml, std::string& out) {
  const std::size_t start = out.size();
  for (const int item = xml.depth(); xml.next_child(item);) {
    if (xml.name() == "t") {
      xml.read_text(out);
    } else if (xml.name() == "r") {
      while (xml.next_child(item + 1)) {
        if (xml.name() == "t") xml.read_text(out);
      }
    }
  }
  unescape_xlsx_text(out, start);
}

void require_utf8(const XmlScanner& xml, std::string_view text) {
  if (!simdutf::validate_utf8(text.data(), text.size())) throw xml.damaged("it has text that is not UTF-8");
}

class SharedStrings {
 public:
  void load(XmlScanner xml) {
    while (xml.next_inside(0)) {
      if (xml.name() != "si") continue;
      read_string_item(xml, bytes_);
      ends_.push_back(bytes_.size());
    }
    require_utf8(xml, bytes_);
  }

  std::size_t size() const { return ends_.size() - 1; }
  std::string_view operator[](std::size_t index) const {
    return {bytes_.data() + ends_[index], ends_[index + 1] - ends_[index]};
  }

 private:
  std::string bytes_;
  std::vector<std::size_t> ends_{0};
};

class XlsxSheetReader : public SheetReader {
 public:
  XlsxSheetReader(XmlScanner xml, const SharedStrings& strings, const DateStyles& dates)
      : xml_(std::move(xml)), strings_(strings), dates_(dates) {
    if (!xml_.next_child(0) || xml_.name() != "worksheet") throw xml_.damaged("it is not a worksheet in UTF-8");
    while (xml_.next_child(1) && xml_.name() != "sheetData") {
    }
  }

  const SheetRow* next() override {
    while (!ended_ && xml_.next_child(kSheetDataDepth)) {
      if (xml_.name() != "row") continue;
      read_row();
      return &row_;
    }
    ended_ = true;
    while (xml_.next() != XmlScanner::Token::End) {  // The checksum comes last.
    }
    return nullptr;
  }

 private:
  static constexpr int kSheetDataDepth = 2, kRowDepth = 3, kCellDepth = 4;
  enum class Stored : std::uint8_t { Number, SharedString, String, Boolean, Error, IsoDate };

  static Stored stored_as(std::string_view type) {
    if (type == "s") return Stored::SharedString;
    if (type == "str" || type == "inlineStr") return Stored::String;
    if (type == "b") return Stored::Boolean;
    if (type == "e") return Stored::Error;
    return type == "d" ? Stored::IsoDate : Stored::Number;
  }

  void read_row() {
    const std::string number = xml_.attribute("r");
    row_.index = number.empty() ? next_row_ : whole_number(number) - 1;
    if (row_.index < next_row_ || row_.index >= kMaxRows) {
      throw xml_.damaged(fmt::format("row {} is out of order or past the last", row_.index + 1));
    }
    next_row_ = row_.index + 1;
    row_.cells.clear();
    texts_used_ = 0;
    for (column_ = 0; xml_.next_child(kRowDepth);) {
      if (xml_.name() != "c") continue;
      read_cell();
      ++column_;
    }
  }

  void read_cell() {
    Stored stored = Stored::Number;
    std::uint32_t style = 0;
    for (const auto& [name, value] : xml_.attributes()) {
      if (name == "r") {
        column_ = Address::parse(value).value_or(Address{.column = kMaxColumns}).column;
      } else if (name == "s") {
        style = value.empty() ? 0 : whole_number(value);
      } else if (name == "t") {
        stored = stored_as(value);
      }
    }
    if (column_ >= kMaxColumns) throw xml_.damaged(fmt::format("a cell of row {} has no valid place", next_row_));

    bool has_formula = false;
    value_.clear();
    while (xml_.next_child(kCellDepth)) {
      if (xml_.name() == "v") {
        xml_.read_text(value_);
        if (stored == Stored::String) unescape_xlsx_text(value_);
      } else if (xml_.name() == "is") {
        stored = Stored::String;
        value_.clear();
        read_string_item(xml_, value_);
      } else if (xml_.name() == "f") {
        has_formula = true;
      }
    }
    if (!value_.empty() || stored == Stored::String) {
      row_.set(column_, cell_of(stored, style));
    } else if (has_formula) {
      row_.set(column_, {.kind = Cell::Kind::Formula});
    }
  }

  Cell cell_of(Stored stored, std::uint32_t style) {
    switch (stored) {
      case Stored::Number: {
        const std::string_view digits = ascii::trimmed(value_);

        double number = 0;
        const auto parsed = fast_float::from_chars(digits.data(), digits.data() + digits.size(), number);
        if (digits.empty() || parsed.ptr != std::to_address(digits.end())) break;
        return dates_.number_or_date(number, style);
      }
      case Stored::SharedString:
        if (const std::uint32_t index = whole_number(value_); index < strings_.size()) {
          return Cell::of_text(strings_[index]);
        }
        break;
      case Stored::String:
        require_utf8(xml_, value_);
        if (texts_used_ == texts_.size()) texts_.emplace_back();
        return Cell::of_text(texts_[texts_used_++] = value_);
      case Stored::Boolean: return Cell::of_boolean(value_ == "1" || value_ == "true");
      case Stored::Error: return {.kind = Cell::Kind::Error};
      case Stored::IsoDate:
        if (const auto millis = parse_iso_date(value_)) return Cell::of_date(*millis);
        break;
    }
    throw xml_.damaged(fmt::format("cell {} holds {}", Address{row_.index, column_}.to_string(), shown(value_)));
  }

  std::uint32_t whole_number(std::string_view text) const {
    std::uint32_t number = 0;
    const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (failure != std::errc()) throw xml_.damaged(fmt::format("{} is not a whole number", shown(text)));
    return number;
  }

  XmlScanner xml_;
  const SharedStrings& strings_;
  const DateStyles& dates_;
  SheetRow row_;
  std::uint32_t next_row_ = 0, column_ = 0;
  bool ended_ = false;
  std::string value_;
  std::deque<std::string> texts_;  ///< The row's own strings, reused from row to row.
  std::size_t texts_used_ = 0;
};

class XlsxReader : public WorkbookReader {
 public:
  explicit XlsxReader(const File& file) : package_(file) {
    const std::string book = workbook_part(package_);
    const std::vector<Relationship> relationships = package_.relationships(book);
    for (const pugi::xml_node sheet : package_.xml(book).child("sheets").children("sheet")) {
      const auto found = std::ranges::find(relationships, relationship_id(sheet), &Relationship::id);
      if (found == relationships.end() || found->type != "worksheet") continue;
      unescape_xlsx_text(sheet_names_.emplace_back(sheet.attribute("name").value()));
      sheet_parts_.push_back(found->part);
    }
    dates_.epoch = epoch_of(package_.xml(book));
    if (const auto part = package_.related(book, "styles")) load_styles(package_.xml(*part));
    if (const auto part = package_.related(book, "sharedStrings")) strings_.load(scan(*part));
  }

  std::unique_ptr<SheetReader> read(std::size_t sheet) override {
    return std::make_unique<XlsxSheetReader>(scan(sheet_parts_[sheet]), strings_, dates_);
  }

 private:
  XmlScanner scan(const std::string& part) const { return {package_.stream(part), part}; }

  void load_styles(pugi::xml_node styles) {
    for (const pugi::xml_node format : styles.child("numFmts").children("numFmt")) {
      dates_.add_format(format.attribute("numFmtId").as_uint(), format.attribute("formatCode").value());
    }
    for (const pugi::xml_node style : styles.child("cellXfs").children("xf")) {
      dates_.add_style(style.attribute("numFmtId").as_uint());
    }
  }

  Package package_;
  std::vector<std::string> sheet_parts_;
  SharedStrings strings_;
};

}  // namespace

std::unique_ptr<WorkbookReader> read_xlsx(const File& file) { return std::make_unique<XlsxReader>(file); }

}  // namespace samovar::excel
