#include <fast_float/fast_float.h>
#include <simdutf.h>

#include <algorithm>
#include <deque>

#include "base/ascii.h"
#include "formats/excel/workbook_reader.h"
#include "formats/excel/xml_scanner.h"

namespace samovar::excel {
namespace {

constexpr const char* kContent = "content.xml";
/// A few bytes can ask for any number of rows or spaces. These are LibreOffice's largest sheet, and far more than
/// any padding.
constexpr std::uint64_t kMaxOdsRows = std::uint64_t{1} << 24, kMaxRowSpaces = std::uint64_t{1} << 20;

/// Moves to the next sheet.
bool next_table(XmlScanner& xml) {
  constexpr int kTableDepth = 4;  // Under document-content, body and spreadsheet.
  while (xml.next_inside(0)) {
    if (xml.depth() == kTableDepth && xml.name() == "table") return true;
  }
  return false;
}

/// Gives only the rows that hold a value, since LibreOffice pads a sheet with a million empty ones.
class OdsSheetReader : public SheetReader {
 public:
  explicit OdsSheetReader(XmlScanner xml) : xml_(std::move(xml)), table_depth_(xml_.depth()) {}

  const SheetRow* next() override {
    while (next_row_ == repeated_until_) {
      if (!xml_.next_inside(table_depth_)) return nullptr;
      if (xml_.name() != "table-row") continue;
      repeated_until_ += count("number-rows-repeated");
      read_cells();
      if (row_.cells.empty()) {
        next_row_ = repeated_until_;
      } else if (repeated_until_ > kMaxOdsRows) {
        throw xml_.damaged(fmt::format("a sheet has over {} rows", kMaxOdsRows));
      }
    }
    row_.index = next_row_++;
    return &row_;
  }

 private:
  std::uint64_t count(std::string_view attribute) const {
    return std::clamp<std::int64_t>(ascii::integer(xml_.attribute(attribute)).value_or(1), 1, 2 * kMaxOdsRows);
  }

  void read_cells() {
    row_.cells.clear();
    texts_.clear();
    spaces_ = 0;
    std::uint64_t column = 0;
    for (const int row = xml_.depth(); xml_.next_child(row);) {
      const std::uint64_t end = column + count("number-columns-repeated");
      const Cell cell = read_cell();
      if (cell.kind != Cell::Kind::Empty) {
        if (end > kMaxColumns) throw xml_.damaged(fmt::format("a sheet has over {} columns", kMaxColumns));
        for (; column < end; ++column) row_.set(column, cell);
      }
      column = end;
    }
  }

  Cell read_cell() {
    // LibreOffice marks an error with a second value-type attribute, of its own namespace.
    const auto is_error = [](const XmlScanner::Attribute& a) {
      return a.name == "value-type" && a.raw_value == "error";
    };
    if (std::ranges::any_of(xml_.attributes(), is_error)) return {.kind = Cell::Kind::Error};
    const std::string type = xml_.attribute("value-type");
    if (type == "boolean") return Cell::of_boolean(xml_.attribute("boolean-value") == "true");
    if (type == "date" || type == "time") {
      const std::string value = xml_.attribute(type + "-value");
      const auto millis = type == "date" ? parse_iso_date(value) : parse_iso_duration(value);
      if (!millis) throw xml_.damaged(fmt::format("{} is not a {}", shown(value), type));
      return Cell::of_date(*millis);
    }
    if (type == "float" || type == "percentage" || type == "currency") {
      const std::string value = xml_.attribute("value");
      double number = 0;
      if (fast_float::from_chars(value.data(), value.data() + value.size(), number).ec != std::errc()) {
        throw xml_.damaged(fmt::format("{} is not a number", shown(value)));
      }
      return Cell::of_number(number);
    }

    const bool has_formula = !xml_.attribute("formula").empty();
    std::string& text = texts_.emplace_back(xml_.attribute("string-value"));
    const bool has_text = !text.empty() || read_paragraphs(text);
    if (!simdutf::validate_utf8(text.data(), text.size())) throw xml_.damaged("it has text that is not UTF-8");
    if (has_text || type == "string") return Cell::of_text(text);
    return {.kind = has_formula ? Cell::Kind::Formula : Cell::Kind::Empty};
  }

  /// False if the cell has none. A comment's paragraphs lie deeper, and are passed over.
  bool read_paragraphs(std::string& text) {
    bool any = false;
    for (const int cell = xml_.depth(); xml_.next_child(cell);) {
      if (xml_.name() != "p") continue;
      if (std::exchange(any, true)) text += '\n';
      while (xml_.depth() > cell) {
        const XmlScanner::Token token = xml_.next();
        if (token == XmlScanner::Token::Text) xml_.append_text(text);
        if (token == XmlScanner::Token::Open) append_white_space(text);
      }
    }
    return any;
  }

  void append_white_space(std::string& text) {
    if (xml_.name() == "tab") text += '\t';
    if (xml_.name() == "line-break") text += '\n';
    if (xml_.name() != "s") return;
    spaces_ += count("c");
    if (spaces_ > kMaxRowSpaces) throw xml_.damaged(fmt::format("a row has over {} spaces", kMaxRowSpaces));
    text.append(count("c"), ' ');
  }

  XmlScanner xml_;
  int table_depth_;
  SheetRow row_;
  std::deque<std::string> texts_;
  std::uint64_t next_row_ = 0, repeated_until_ = 0, spaces_ = 0;
};

class OdsReader : public WorkbookReader {
 public:
  explicit OdsReader(const File& file) : archive_(file) {
    constexpr const char* kManifest = "META-INF/manifest.xml";
    if (archive_.contains(kManifest) && archive_.read(kManifest).contains("encryption-data")) {
      throw Error("the workbook is encrypted, which Samovar cannot read. Save it without a password to open");
    }
    for (XmlScanner xml = scan(); next_table(xml);) sheet_names_.push_back(xml.attribute("name"));
  }

  std::unique_ptr<SheetReader> read(std::size_t sheet) override {
    XmlScanner xml = scan();
    for (std::size_t passed = 0; passed <= sheet; ++passed) next_table(xml);
    return std::make_unique<OdsSheetReader>(std::move(xml));
  }

 private:
  XmlScanner scan() const { return {archive_.open(kContent), kContent}; }

  ZipArchive archive_;
};

}  // namespace

std::unique_ptr<WorkbookReader> read_ods(const File& file) { return std::make_unique<OdsReader>(file); }

}  // namespace samovar::excel
