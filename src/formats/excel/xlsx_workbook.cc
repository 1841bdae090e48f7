#include <algorithm>
#include <array>

#include "formats/excel/workbook.h"
#include "formats/excel/xlsx_book.h"
#include "formats/excel/xlsx_sheet.h"
#include "formats/excel/xlsx_styles.h"
#include "formats/excel/xlsx_text.h"

namespace samovar::excel {
namespace {

constexpr auto kWorkbookSections = std::to_array<std::string_view>(
    {"fileVersion", "fileSharing", "workbookPr", "mc:AlternateContent", "xr:revisionPtr", "workbookProtection",
     "bookViews", "sheets", "functionGroups", "externalReferences", "definedNames", "calcPr"});

std::string blank_sheet() {
  return fmt::format(R"(<worksheet xmlns="{}"><dimension ref="A1"/><sheetData/></worksheet>)", kSpreadsheetNamespace);
}

class XlsxWorkbook : public Workbook {
 public:
  explicit XlsxWorkbook(const File* file)
      : Workbook(Format::Xlsx), package_(file != nullptr ? Package(*file) : Package()) {
    if (file == nullptr) {
      package_.relate("", "officeDocument",
                      package_.add("xl/workbook.xml", "sheet.main",
                                   fmt::format(R"(<workbook xmlns="{}"/>)", kSpreadsheetNamespace)));
    }
    book_ = workbook_part(package_);
    root_ = package_.xml(book_);
    if (root_.attribute("xmlns").value() != std::string_view(kSpreadsheetNamespace)) {
      throw Error("a Strict Open XML workbook can be read but not changed. Save it as an ordinary .xlsx");
    }
    epoch_ = epoch_of(root_);
    const std::vector<Relationship> relationships = package_.relationships(book_);
    for (const pugi::xml_node entry : section("sheets").children("sheet")) {
      const auto found = std::ranges::find(relationships, relationship_id(entry), &Relationship::id);
      const bool has_part = found != relationships.end();
      unescape_xlsx_text(sheet_names_.emplace_back(entry.attribute("name").value()));
      sheets_.push_back({entry, has_part ? found->part : "", has_part && found->type == "worksheet"});
    }
    // Excel rebuilds its order of calculation, and takes a stale one for damage.
    for (const Relationship& relationship : relationships) {
      if (relationship.type == "calcChain") package_.unrelate(book_, relationship.id);
    }
    if (!package_.related(book_, "styles")) {
      package_.relate(book_, "styles", package_.add("xl/styles.xml", "styles", kBlankXlsxStyles));
    }
    attribute_of(section("calcPr"), "fullCalcOnLoad") = 1;
    child_of(section("bookViews"), "workbookView", {});
  }

  void clear_sheet(std::size_t index) override {
    Entry& sheet = worksheet(index);
    sheet.loaded.reset();
    for (const Relationship& relationship : package_.relationships(sheet.part)) {
      package_.unrelate(sheet.part, relationship.id);
    }
    package_.replace(sheet.part, blank_sheet());
  }

  void copy_sheet(std::size_t from, std::size_t to) override {
    const std::string& model = worksheet(from).part;
    if (const auto what =
            holds(model, {{"table", "a table"}, {"pivotTable", "a pivot table"}, {"slicer", "a slicer"}})) {
      throw Error("cannot copy sheet {}, which has {}. Write to that sheet itself, or convert the table to a range",
                  shown(sheet_names_[from]), *what);
    }
    clear_sheet(to);
    package_.replace(sheets_[to].part, package_.bytes(model));
    package_.copy_relationships(model, sheets_[to].part);
    load(to).set_selected(false);
  }

  void set_hidden(std::size_t sheet, bool hidden) override {
    attribute_of(sheets_[sheet].node, "state") = hidden ? "hidden" : "visible";
  }

  void activate(std::size_t sheet) override {
    attribute_of(section("bookViews").child("workbookView"), "activeTab") = sheet;
    // Excel would apply each edit to all selected sheets.
    for (std::size_t other = 0; other < sheets_.size(); ++other) {
      if (other == sheet || (sheets_[other].is_worksheet && is_selected(package_, sheets_[other].part))) {
        load(other).set_selected(other == sheet);
      }
    }
  }

  Sheet& sheet(std::size_t index) override { return load(index); }

  void insert_rows(std::size_t sheet, std::uint32_t at, std::uint32_t count) override {
    const std::string& part = worksheet(sheet).part;
    if (const auto what = holds(part, {{"comments", "comments"}, {"pivotTable", "a pivot table"}}))
      throw cannot_move(*what);
    const RowInsertion insertion{.sheet = sheet_names_[sheet], .at = at, .count = count};
    for (std::size_t index = 0; index < sheets_.size(); ++index) {
      if (sheets_[index].is_worksheet) load(index).insert_rows(insertion, index == sheet);
      for (const std::string& table : related(sheets_[index].part, "table")) {
        apply_to_tree(insertion, package_.xml(table), index == sheet);
      }
      for (const std::string& drawing : related(sheets_[index].part, "drawing")) {
        for (const std::string& chart : related(drawing, "chart")) apply_to_tree(insertion, package_.xml(chart), false);
      }
    }
    for (const std::string& cache : related(book_, "pivotCacheDefinition")) {
      const pugi::xml_node source = package_.xml(cache).child("cacheSource");
      apply_to_tree(insertion, source, source.child("worksheetSource").attribute("sheet").value() == insertion.sheet);
    }
    apply_to_tree(insertion, root_.child("definedNames"), false);
  }

  void force_recalculation() override {
    for (std::size_t index = 0; index < sheets_.size(); ++index) {
      if (sheets_[index].is_worksheet) load(index).drop_formula_results();
    }
  }

  void save(const WriteBytes& write) override {
    for (const Entry& sheet : sheets_) {
      if (sheet.loaded) sheet.loaded->save();
    }
    package_.save(write);
  }

 private:
  struct Entry {
    pugi::xml_node node;
    std::string part;
    bool is_worksheet = true;
    std::unique_ptr<XlsxSheet> loaded;
  };

  void append_sheet(const std::string& name) override {
    unsigned id = 1;
    for (const Entry& sheet : sheets_) id = std::max(id, sheet.node.attribute("sheetId").as_uint() + 1);
    pugi::xml_node node = section("sheets").append_child("sheet");
    node.append_attribute("name") = escaped_xlsx_text(name).c_str();
    node.append_attribute("sheetId") = id;
    const std::string part = package_.add("xl/worksheets/sheet{}.xml", "worksheet", blank_sheet());
    set_relationship_id(node, package_.relate(book_, "worksheet", part));
    sheets_.push_back({node, part});
  }

  StyleId derive_style(StyleId base, const StyleChange& change) override {
    return derive_xlsx_style(package_.xml(package_.related(book_, "styles").value()), base, change);
  }

  pugi::xml_node section(const char* name) { return child_of(root_, name, kWorkbookSections); }

  Entry& worksheet(std::size_t index) {
    if (!sheets_[index].is_worksheet) throw not_a_worksheet(sheet_names_[index]);
    return sheets_[index];
  }

  XlsxSheet& load(std::size_t index) {
    Entry& sheet = worksheet(index);
    if (!sheet.loaded) sheet.loaded = std::make_unique<XlsxSheet>(package_, sheet.part);
    return *sheet.loaded;
  }

  std::vector<std::string> related(const std::string& part, std::string_view type) {
    std::vector<std::string> parts;
    for (Relationship& relationship : package_.relationships(part)) {
      if (relationship.type == type && package_.contains(relationship.part))
        parts.push_back(std::move(relationship.part));
    }
    return parts;
  }

  /// The description of the first of these types of relationship that the part has.
  std::optional<std::string_view> holds(const std::string& part,
                                        std::initializer_list<std::pair<std::string_view, std::string_view>> types) {
    for (const auto& [type, description] : types) {
      if (package_.related(part, type)) return description;
    }
    return std::nullopt;
  }

  Package package_;
  std::string book_;
  pugi::xml_node root_;
  std::vector<Entry> sheets_;
};

}  // namespace

std::unique_ptr<Workbook> edit_xlsx(const File* file) { return std::make_unique<XlsxWorkbook>(file); }

}  // namespace samovar::excel
