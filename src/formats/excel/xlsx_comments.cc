#include "formats/excel/xlsx_comments.h"

#include "base/error.h"
#include "formats/excel/xlsx_text.h"

namespace samovar::excel {
namespace {

constexpr const char* kBlankDrawing =
    R"(<xml xmlns:v="urn:schemas-microsoft-com:vml" xmlns:o="urn:schemas-microsoft-com:office:office">)"
    R"(<o:shapelayout v:ext="edit"><o:idmap v:ext="edit" data="1"/></o:shapelayout>)"
    R"(<v:shapetype id="_x0000_t202" coordsize="21600,21600" o:spt="202" path="m,l,21600r21600,l21600,xe">)"
    R"(<v:stroke joinstyle="miter"/><v:path gradientshapeok="t" o:connecttype="rect"/></v:shapetype></xml>)";

constexpr std::string_view kBox =
    R"(<v:shape xmlns:v="urn:schemas-microsoft-com:vml" xmlns:x="urn:schemas-microsoft-com:office:excel" )"
    R"(id="_x0000_s{}" type="#_x0000_t202" fillcolor="#ffffe1" )"
    R"(style="position:absolute;width:144pt;height:72pt;visibility:hidden"><v:fill color2="#ffffe1"/><v:textbox/>)"
    R"(<x:ClientData ObjectType="Note"><x:MoveWithCells/><x:SizeWithCells/><x:AutoFill>False</x:AutoFill>)"
    R"(<x:Row>{}</x:Row><x:Column>{}</x:Column></x:ClientData></v:shape>)";
constexpr std::size_t kShapeIdBase = 1024;

}  // namespace

XlsxComments::XlsxComments(Package& package, const std::string& sheet_part, pugi::xml_node drawing)
    : package_(package) {
  auto part = package.related(sheet_part, "comments");
  if (!part) {
    part =
        package.add("xl/comments{}.xml", "comments",
                    fmt::format(R"(<comments xmlns="{}"><authors/><commentList/></comments>)", kSpreadsheetNamespace));
    package.relate(sheet_part, "comments", *part);
  }
  root_ = package.xml(*part);
  for (const pugi::xml_node author : root_.child("authors").children("author")) {
    authors_.emplace(author.text().get(), author_count_++);
  }
  for (const pugi::xml_node comment : root_.child("commentList").children("comment")) {
    comments_.emplace(comment.attribute("ref").value(), comment);
  }

  for (const Relationship& relationship : package.relationships(sheet_part)) {
    if (relationship.id == relationship_id(drawing)) drawing_part_ = relationship.part;
  }
  if (!drawing_part_.empty()) return;
  drawing_part_ = package.add("xl/drawings/vmlDrawing{}.vml",
                              "application/vnd.openxmlformats-officedocument.vmlDrawing", kBlankDrawing);
  set_relationship_id(drawing, package.relate(sheet_part, "vmlDrawing", drawing_part_));
}

void XlsxComments::add(Address cell, const std::string& author, std::string_view text) {
  const auto [known_author, is_new_author] = authors_.try_emplace(escaped_xlsx_text(author), author_count_);
  if (is_new_author) {
    root_.child("authors").append_child("author").text() = known_author->first.c_str();
    ++author_count_;
  }
  pugi::xml_node& comment = comments_[cell.to_string()];
  if (!comment) {
    comment = root_.child("commentList").append_child("comment");
    comment.append_attribute("ref") = cell.to_string().c_str();
    boxes_ += fmt::format(kBox, kShapeIdBase + comments_.size(), cell.row, cell.column);
  }
  attribute_of(comment, "authorId") = known_author->second;
  comment.remove_children();
  pugi::xml_node content = comment.append_child("text").append_child("t");
  content.append_attribute("xml:space") = "preserve";
  content.text() = escaped_xlsx_text(text).c_str();
}

void XlsxComments::save() {
  // Excel's own VML is not always well-formed, so it is not parsed.
  std::string drawing = package_.bytes(drawing_part_);
  const std::size_t end = drawing.rfind("</");
  if (end == std::string::npos) throw Error("the workbook's {} is damaged", drawing_part_);
  package_.replace(drawing_part_, std::move(drawing.insert(end, boxes_)));
}

}  // namespace samovar::excel
