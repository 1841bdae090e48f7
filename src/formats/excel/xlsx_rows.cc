#include "formats/excel/xlsx_rows.h"

#include <fmt/compile.h>

#include <algorithm>
#include <array>

#include "formats/excel/package.h"
#include "formats/excel/xlsx_text.h"

namespace samovar::excel {
namespace {

constexpr std::size_t kPendingBytes = std::size_t{1} << 20;

Address address_of(pugi::xml_node cell) { return Address::parse(cell.attribute("r").value()).value_or(Address()); }

void append_number(double number, std::string& xml) {
  std::array<char, 32> digits{};
  xml.append(digits.data(), fmt::format_to(digits.data(), FMT_COMPILE("{}"), number));
}

void append_cell(std::string_view letters, std::string_view row_number, const StyledCell& styled, std::string& xml) {
  const Cell& cell = styled.cell;
  xml.append("<c r=\"").append(letters).append(row_number);
  if (styled.style != 0) xml.append("\" s=\"").append(fmt::format_int(styled.style).c_str());
  switch (cell.kind) {
    case Cell::Kind::Empty: xml += "\"/>"; return;
    case Cell::Kind::Number:
    case Cell::Kind::Date:
      xml += "\"><v>";
      append_number(cell.number, xml);
      xml += "</v></c>";
      return;
    case Cell::Kind::Text:
      xml += R"(" t="inlineStr"><is><t xml:space="preserve">)";
      append_xlsx_content(cell.text, xml);
      xml += "</t></is></c>";
      return;
    case Cell::Kind::Boolean:
      xml.append(R"(" t="b"><v>)").append(cell.number != 0 ? "1" : "0").append("</v></c>");
      return;
    case Cell::Kind::Error: xml += R"(" t="e"><v>#NUM!</v></c>)"; return;
    case Cell::Kind::Formula:
      xml += "\"><f>";
      append_xlsx_content(cell.text, xml);
      xml += "</f></c>";
      return;
  }
}

/// Whether a row may have an f element, under any prefix.
bool may_have_formula(std::string_view xml) { return xml.contains("<f") || xml.contains(":f"); }

}  // namespace

void XlsxRows::add_stored(std::uint32_t row, std::string xml) {
  if (row < count_ || row >= kMaxRows) throw Error("the workbook is damaged: row {} is out of order", row + 1);
  stored_.emplace_hint(stored_.end(), row, std::move(xml));
  count_ = row + 1;
}

pugi::xml_node XlsxRows::parsed(std::uint32_t row) {
  if (parsed_row_ == row) return parsed_.document_element();
  parsed_row_ = row;
  const pugi::xml_node node = parse_xml(parsed_, stored_.at(row), "sheet");
  attribute_of(node, "r") = row + 1;
  Address next{.row = row};
  for (const pugi::xml_node cell : node.children("c")) {
    if (!cell.attribute("r")) attribute_of(cell, "r") = next.to_string().c_str();
    next.column = address_of(cell).column + 1;
  }
  return node;
}

std::optional<StyleId> XlsxRows::style_at(Address cell) {
  if (!stored_.contains(cell.row)) return std::nullopt;
  const pugi::xml_node found = parsed(cell.row).find_child_by_attribute("c", "r", cell.to_string().c_str());
  return found ? std::optional(found.attribute("s").as_uint()) : std::nullopt;
}

void XlsxRows::set_height(std::uint32_t row, double points) {
  stored_.try_emplace(row, "<row/>");
  attribute_of(parsed(row), "ht") = points;
  attribute_of(parsed(row), "customHeight") = 1;
  stored_[row] = xml_text(parsed(row));
}

void XlsxRows::change_formulas(const std::function<void(pugi::xml_node)>& change) {
  for (auto& [row, xml] : stored_) {
    if (!may_have_formula(xml)) continue;
    for (const pugi::xml_node cell : parsed(row).children("c")) {
      if (cell.child("f")) change(cell);
    }
    xml = xml_text(parsed(row));
  }
}

// Only the first cell of a shared formula holds its text, so the others would break if that cell changed.
void XlsxRows::unshare_formulas() {
  if (std::exchange(unshared_, true)) return;
  std::map<unsigned, std::pair<Address, std::string>> firsts;
  change_formulas([&](pugi::xml_node cell) {
    pugi::xml_node formula = cell.child("f");
    if (formula.attribute("t").value() != std::string_view("shared")) return;
    const unsigned group = formula.attribute("si").as_uint();
    if (formula.attribute("ref")) firsts[group] = {address_of(cell), formula.text().get()};
    const auto first = firsts.find(group);
    if (first == firsts.end()) return;
    formula.text() = copied_formula(first->second.second, first->second.first, address_of(cell)).c_str();
    for (const char* name : {"t", "si", "ref"}) formula.remove_attribute(name);
  });
}

void XlsxRows::insert(const RowInsertion& insertion, bool own_sheet) {
  unshare_formulas();
  change_formulas([&](pugi::xml_node cell) {
    const pugi::xml_node formula = cell.child("f");
    formula.text() = insertion.applied_to(formula.text().get(), own_sheet).c_str();
    for (const char* name : {"ref", "r1", "r2"}) {
      pugi::xml_attribute range = formula.attribute(name);
      range = insertion.applied_to(range.value(), own_sheet).c_str();
    }
  });
  if (!own_sheet) return;

  std::map<std::uint32_t, std::string> moved;
  for (auto stored = stored_.lower_bound(insertion.at); stored != stored_.end(); stored = stored_.erase(stored)) {
    const pugi::xml_node node = parsed(stored->first);
    const std::uint32_t row = insertion.moved(stored->first);
    node.attribute("r") = row + 1;
    for (const pugi::xml_node cell : node.children("c")) {
      cell.attribute("r") = Address{row, address_of(cell).column}.to_string().c_str();
    }
    moved.emplace(row, xml_text(node));
    count_ = row + 1;
  }
  stored_.merge(moved);
  parsed_row_.reset();
}

void XlsxRows::drop_formula_results() {
  change_formulas([](pugi::xml_node cell) {
    cell.remove_child("v");
    cell.remove_attribute("t");
  });
}

void XlsxRows::write(Address first, std::span<const StyledCell> cells) {
  pass_rows_before(first.row);
  while (letters_.size() < first.column + cells.size()) letters_.push_back(column_letters(letters_.size()));
  count_ = std::max(count_, first.row + 1);
  if (stored_.contains(first.row)) return merge(first, cells);
  const std::string number = std::to_string(first.row + 1);
  pending_.append("<row r=\"").append(number).append("\">");
  for (std::size_t index = 0; index < cells.size(); ++index) {
    append_cell(letters_[first.column + index], number, cells[index], pending_);
  }
  pending_ += "</row>";
}

void XlsxRows::merge(Address first, std::span<const StyledCell> cells) {
  if (stored_[first.row].contains("shared")) unshare_formulas();
  pugi::xml_node row = parsed(first.row);
  row.remove_attribute("spans");
  pugi::xml_node next = row.first_child();
  std::string xml;
  for (std::uint32_t column = first.column; const StyledCell& styled : cells) {
    while (next.attribute("r") && address_of(next).column < column) next = next.next_sibling();
    const bool is_stored = next.attribute("r") && address_of(next).column == column;
    if (is_stored && styled.cell.kind == Cell::Kind::Empty) {
      attribute_of(next, "s") = styled.style;
    } else {
      xml.clear();
      append_cell(letters_[column], std::to_string(first.row + 1), styled, xml);
      row.append_buffer(xml.data(), xml.size(), pugi::parse_default | pugi::parse_ws_pcdata_single);
      if (next) row.insert_move_before(row.last_child(), next);
      if (is_stored) row.remove_child(std::exchange(next, next.previous_sibling()));
    }
    ++column;
  }
  pending_ += xml_text(row);
  stored_.erase(first.row);
}

void XlsxRows::pass_rows_before(std::uint32_t row) {
  while (true) {
    if (pending_.size() > kPendingBytes) {
      if (!passed_) passed_ = File::temporary();
      passed_.write(pending_);
      pending_.clear();
    }
    if (stored_.empty() || stored_.begin()->first >= row) return;
    pending_ += stored_.extract(stored_.begin()).mapped();
  }
}

void XlsxRows::finish(File& out) {
  pass_rows_before(kMaxRows);
  if (passed_) {
    std::string chunk(kPendingBytes, '\0');
    for (std::uint64_t at = 0, size = passed_.size(); at < size; at += chunk.size()) {
      out.write({chunk.data(), passed_.read_at(at, chunk)});
    }
  }
  out.write(pending_);
}

}  // namespace samovar::excel
