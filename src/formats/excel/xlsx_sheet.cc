#include "formats/excel/xlsx_sheet.h"

#include <algorithm>
#include <array>

#include "base/ascii.h"
#include "formats/excel/xml_scanner.h"

namespace samovar::excel {
namespace {

constexpr auto kSheetSections = std::to_array<std::string_view>({"sheetPr",
                                                                 "dimension",
                                                                 "sheetViews",
                                                                 "sheetFormatPr",
                                                                 "cols",
                                                                 "sheetData",
                                                                 "sheetCalcPr",
                                                                 "sheetProtection",
                                                                 "protectedRanges",
                                                                 "scenarios",
                                                                 "autoFilter",
                                                                 "sortState",
                                                                 "dataConsolidate",
                                                                 "customSheetViews",
                                                                 "mergeCells",
                                                                 "phoneticPr",
                                                                 "conditionalFormatting",
                                                                 "dataValidations",
                                                                 "hyperlinks",
                                                                 "printOptions",
                                                                 "pageMargins",
                                                                 "pageSetup",
                                                                 "headerFooter",
                                                                 "rowBreaks",
                                                                 "colBreaks",
                                                                 "customProperties",
                                                                 "cellWatches",
                                                                 "ignoredErrors",
                                                                 "smartTags",
                                                                 "drawing",
                                                                 "legacyDrawing"});

struct InsertionWalker : pugi::xml_tree_walker {
  InsertionWalker(const RowInsertion& insertion, bool own_sheet) : insertion(insertion), own_sheet(own_sheet) {}

  bool for_each(pugi::xml_node& node) override {
    std::string_view name = node.name();
    name.remove_prefix(name.find(':') + 1);
    if (name == "f" || name == "sqref" || name == "definedName" || ascii::lower(name).contains("formula")) {
      if (node.text()) node.text() = insertion.applied_to(node.text().get(), own_sheet).c_str();
    }
    for (const char* holder : {"ref", "sqref", "activeCell", "location"}) {
      pugi::xml_attribute range = node.attribute(holder);
      if (range) range = insertion.applied_to(range.value(), own_sheet).c_str();
    }
    return true;
  }

  const RowInsertion& insertion;
  bool own_sheet;
};

/// The link with the characters that a URI cannot hold escaped. Excel refuses a whole workbook over one bad link.
std::string as_uri(std::string_view link) {
  std::string uri;
  for (const char c : link) {
    const bool is_unsafe = static_cast<unsigned char>(c) <= ' ' || std::string_view("\"<>^`{|}").contains(c);
    uri += is_unsafe ? fmt::format("%{:02X}", static_cast<int>(c)) : std::string(1, c);
  }
  return uri;
}

}  // namespace

XlsxSheet::XlsxSheet(Package& package, std::string part) : package_(package), part_(std::move(part)) {
  constexpr int kRowDepth = 3;
  XmlScanner xml(package.stream(part_), part_);
  std::string frame;
  while (true) {
    const XmlScanner::Token token = xml.next();
    if (token == XmlScanner::Token::End) break;
    if (token != XmlScanner::Token::Open || xml.depth() != kRowDepth || xml.name() != "row") {
      frame += xml.raw();
      continue;
    }
    const auto number = ascii::integer(xml.attribute("r")).value_or(rows_.count() + 1);
    std::string row(xml.raw());
    while (xml.depth() >= kRowDepth) {
      xml.next();
      row += xml.raw();
    }
    rows_.add_stored(number - 1, std::move(row));
  }
  root_ = parse_xml(frame_, frame, part_);
  for (const pugi::xml_node link : root_.child("hyperlinks")) stored_links_[link.attribute("ref").value()] = link;
}

pugi::xml_node XlsxSheet::section(const char* name) { return child_of(root_, name, kSheetSections); }

pugi::xml_node XlsxSheet::columns_holding(std::uint32_t column) const {
  return root_.child("cols").find_child([&](pugi::xml_node range) {
    return range.attribute("min").as_uint() <= column + 1 && column + 1 <= range.attribute("max").as_uint();
  });
}

StyleId XlsxSheet::column_style(std::uint32_t column) const {
  return columns_holding(column).attribute("style").as_uint();
}

void XlsxSheet::write_row(Address first, std::span<const StyledCell> cells) {
  rows_.write(first, cells);
  columns_written_ = std::max<std::uint32_t>(columns_written_, first.column + cells.size());
}

void XlsxSheet::add_link(Address cell, LinkKind kind, const std::string& target) {
  pugi::xml_node links = section("hyperlinks");
  if (const auto old = stored_links_.extract(cell.to_string())) {
    package_.unrelate(part_, relationship_id(old.mapped()));
    links.remove_child(old.mapped());
  }
  pugi::xml_node link = links.append_child("hyperlink");
  link.append_attribute("ref") = cell.to_string().c_str();
  if (kind == LinkKind::Cell) {
    link.append_attribute("location") = target.c_str();
  } else {
    set_relationship_id(link, package_.relate(part_, "hyperlink", as_uri(target), true));
  }
}

void XlsxSheet::add_comment(Address cell, const std::string& author, std::string_view text) {
  if (!comments_) comments_.emplace(package_, part_, section("legacyDrawing"));
  comments_->add(cell, author, text);
}

void XlsxSheet::widen_column(std::uint32_t column, double characters) {
  pugi::xml_node all = section("cols"), own = columns_holding(column);
  const unsigned number = column + 1;
  if (!own) {
    const pugi::xml_node after =
        all.find_child([&](pugi::xml_node range) { return range.attribute("min").as_uint() > number; });
    own = after ? all.insert_child_before("col", after) : all.append_child("col");
  } else {
    if (own.attribute("min").as_uint() < number) all.insert_copy_before(own, own).attribute("max") = number - 1;
    if (own.attribute("max").as_uint() > number) all.insert_copy_after(own, own).attribute("min") = number + 1;
  }
  attribute_of(own, "min") = number;
  attribute_of(own, "max") = number;
  attribute_of(own, "width") = std::max(characters, own.attribute("width").as_double());
  attribute_of(own, "customWidth") = 1;
}

void XlsxSheet::protect(std::string_view password) {
  pugi::xml_node protection = section("sheetProtection");
  protection.remove_attributes();
  if (!password.empty())
    protection.append_attribute("password") = fmt::format("{:04X}", password_hash(password)).c_str();
  for (const char* locked : {"sheet", "objects", "scenarios"}) protection.append_attribute(locked) = 1;
}

void XlsxSheet::set_selected(bool selected) {
  const pugi::xml_node view = child_of(section("sheetViews"), "sheetView", {});
  attribute_of(view, "tabSelected") = selected ? 1 : 0;
  if (!view.attribute("workbookViewId")) attribute_of(view, "workbookViewId") = 0;
}

void XlsxSheet::insert_rows(const RowInsertion& insertion, bool own_sheet) {
  rows_.insert(insertion, own_sheet);
  apply_to_tree(insertion, root_, own_sheet);
  stored_links_.clear();
  for (const pugi::xml_node link : root_.child("hyperlinks")) stored_links_[link.attribute("ref").value()] = link;
}

void XlsxSheet::save() {
  if (comments_) comments_->save();
  // Streaming readers trust the dimension, so it must cover the rows written.
  if (pugi::xml_attribute range = root_.child("dimension").attribute("ref"); range && columns_written_ > 0) {
    const std::string_view old = range.value();
    const Address last = Address::parse(old.substr(old.find(':') + 1)).value_or(Address());
    range = ("A1:" + Address{rows_.count() - 1, std::max(last.column, columns_written_ - 1)}.to_string()).c_str();
  }
  section("sheetData").remove_children();
  const std::string frame = xml_text(root_);
  constexpr std::string_view kNoRows = "<sheetData/>";
  const std::size_t place = frame.find(kNoRows);
  SAMOVAR_ASSERT(place != std::string::npos);
  File file = File::temporary();
  file.write(fmt::format("{}{}<sheetData>", kXmlDeclaration, frame.substr(0, place)));
  rows_.finish(file);
  file.write("</sheetData>" + frame.substr(place + kNoRows.size()));
  package_.replace(part_, std::move(file));
}

bool is_selected(const Package& package, const std::string& sheet_part) {
  for (XmlScanner xml(package.stream(sheet_part), sheet_part); xml.next_inside(0) && xml.name() != "sheetData";) {
    if (xml.name() != "sheetView") continue;
    const std::string selected = xml.attribute("tabSelected");
    return selected == "1" || selected == "true";
  }
  return false;
}

void apply_to_tree(const RowInsertion& insertion, pugi::xml_node root, bool own_sheet) {
  InsertionWalker walker(insertion, own_sheet);
  root.traverse(walker);
}

}  // namespace samovar::excel
