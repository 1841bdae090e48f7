#include "formats/excel/xlsx_styles.h"

#include <algorithm>
#include <array>

#include "formats/excel/package.h"

namespace samovar::excel {
namespace {

constexpr auto kTableOrder =
    std::to_array<std::string_view>({"numFmts", "fonts", "fills", "borders", "cellStyleXfs", "cellXfs"});
constexpr auto kFontOrder = std::to_array<std::string_view>(
    {"b", "i", "strike", "condense", "extend", "outline", "shadow", "u", "vertAlign", "sz", "color", "name"});
constexpr unsigned kFirstXlsxFormat = 164;

/// Adds a copy of the entry at `index` to the table, or an empty `name` if there is none.
pugi::xml_node copy_of(pugi::xml_node table, const char* name, unsigned index) {
  for (const pugi::xml_node entry : table.children(name)) {
    if (index-- == 0) return table.append_copy(entry);
  }
  return table.append_child(name);
}

/// The index of an entry just added, which gives way to an equal earlier one.
unsigned settle(pugi::xml_node added) {
  pugi::xml_node table = added.parent();
  const std::string text = xml_text(added);
  unsigned index = 0;
  for (const pugi::xml_node entry : table.children(added.name())) {
    if (entry == added) break;
    if (xml_text(entry) == text) {
      table.remove_child(added);
      return index;
    }
    ++index;
  }
  attribute_of(table, "count") = index + 1;
  return index;
}

unsigned format_id(pugi::xml_node formats, const std::string& code) {
  unsigned id = kFirstXlsxFormat, count = 1;
  for (const pugi::xml_node format : formats.children("numFmt")) {
    if (format.attribute("formatCode").value() == code) return format.attribute("numFmtId").as_uint();
    id = std::max(id, format.attribute("numFmtId").as_uint() + 1);
    ++count;
  }
  pugi::xml_node format = formats.append_child("numFmt");
  format.append_attribute("numFmtId") = id;
  format.append_attribute("formatCode") = code.c_str();
  attribute_of(formats, "count") = count;
  return id;
}

const char* underline_name(Underline underline) {
  if (underline == Underline::SingleAccounting) return "singleAccounting";
  if (underline == Underline::DoubleAccounting) return "doubleAccounting";
  return underline == Underline::Double ? "double" : "single";
}

void change_font(pugi::xml_node node, const StyleChange& change) {
  const auto fresh = [&](const char* name) {
    node.remove_child(name);
    return child_of(node, name, kFontOrder);
  };
  if (const auto& font = change.font) {
    node.remove_children();
    if (font->bold) fresh("b");
    if (font->italic) fresh("i");
    if (font->underline != Underline::None) fresh("u").append_attribute("val") = underline_name(font->underline);
    fresh("sz").append_attribute("val") = font->points;
    if (font->colour != kNoColour) fresh("color").append_attribute("indexed") = font->colour;
    fresh("name").append_attribute("val") = font->name.c_str();
  }
  if (change.as_link) {
    fresh("u");
    fresh("color").append_attribute("indexed") = kBlue;
  }
}

}  // namespace

const char* const kBlankXlsxStyles =
    R"(<styleSheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">)"
    R"(<fonts count="1"><font><sz val="11"/><name val="Calibri"/><family val="2"/></font></fonts>)"
    R"(<fills count="2"><fill><patternFill patternType="none"/></fill>)"
    R"(<fill><patternFill patternType="gray125"/></fill></fills>)"
    R"(<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>)"
    R"(<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>)"
    R"(<cellXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/></cellXfs>)"
    R"(<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>)";

StyleId derive_xlsx_style(pugi::xml_node styles, StyleId base, const StyleChange& change) {
  const auto table = [&](const char* name) { return child_of(styles, name, kTableOrder); };
  pugi::xml_node style = copy_of(table("cellXfs"), "xf", base);
  const auto apply = [&](const char* id, unsigned value, const char* flag) {
    attribute_of(style, id) = value;
    attribute_of(style, flag) = 1;
  };
  if (!change.number_format.empty()) {
    apply("numFmtId", format_id(table("numFmts"), change.number_format), "applyNumberFormat");
  }
  if (change.font || change.as_link) {
    const pugi::xml_node font = copy_of(table("fonts"), "font", style.attribute("fontId").as_uint());
    change_font(font, change);
    apply("fontId", settle(font), "applyFont");
  }
  if (change.fill != kNoColour) {
    pugi::xml_node pattern = table("fills").append_child("fill").append_child("patternFill");
    pattern.append_attribute("patternType") = "solid";
    pattern.append_child("fgColor").append_attribute("indexed") = change.fill;
    apply("fillId", settle(pattern.parent()), "applyFill");
  }
  if (change.alignment != Alignment::General || change.rotation != 0) {
    constexpr std::array kAlignments{"general", "left", "center", "right", "fill", "justify"};
    const pugi::xml_node alignment = child_of(style, "alignment", {});
    attribute_of(alignment, "horizontal") = kAlignments.at(std::to_underlying(change.alignment));
    attribute_of(alignment, "textRotation") = change.rotation;
    attribute_of(style, "applyAlignment") = 1;
  }
  return settle(style);
}

}  // namespace samovar::excel
