#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <pugixml.hpp>

#include "base/file.h"
#include "formats/excel/zip_archive.h"

namespace samovar::excel {

constexpr const char* kSpreadsheetNamespace = "http://schemas.openxmlformats.org/spreadsheetml/2006/main";

constexpr const char* kXmlDeclaration = R"(<?xml version="1.0" encoding="UTF-8" standalone="yes"?>)";

struct Relationship {
  std::string id;
  std::string type;  ///< The last part of its URI, such as "worksheet".
  std::string part;  ///< Empty if the target is outside the package.
};

/// The parts of an .xlsx file and the relationships between them. Parts that are not touched are saved byte for byte.
/// The package itself is the part "".
class Package {
 public:
  Package();
  explicit Package(const File& file);

  bool contains(const std::string& part) const;
  ReadBytes stream(const std::string& part) const;
  std::string bytes(const std::string& part) const;
  /// The root element of a part. Changes to it are saved.
  pugi::xml_node xml(const std::string& part);

  /// A new part, named `pattern` with the first free number for any "{}". `content_type` may be short for one of
  /// SpreadsheetML's, such as "worksheet".
  std::string add(std::string_view pattern, std::string_view content_type, std::string bytes);
  void replace(const std::string& part, std::string bytes) { changed_[part] = std::move(bytes); }
  void replace(const std::string& part, File file) { changed_[part] = std::move(file); }

  std::vector<Relationship> relationships(const std::string& part);
  /// The first part that `part` relates to in that way.
  std::optional<std::string> related(const std::string& part, std::string_view type);
  /// Gives the relationship's id. `target` is a part, or if `external` a URI.
  std::string relate(const std::string& part, std::string_view type, const std::string& target, bool external = false);
  void unrelate(const std::string& part, std::string_view id);
  /// Gives `to`, which has none, the relationships of `from`, to copies of all but pictures.
  void copy_relationships(const std::string& from, const std::string& to);

  /// Leaves out the parts that unrelate() has cut off.
  void save(const WriteBytes& write);

 private:
  pugi::xml_node relationship_list(const std::string& part);
  std::string content_type_of(const std::string& part);
  void collect_reachable(const std::string& part, std::set<std::string>& reached);

  std::optional<ZipArchive> archive_;
  std::map<std::string, std::variant<std::string, pugi::xml_document, File>> changed_;
  std::vector<std::string> unrelated_;
};

/// Parses a part or an element of one, and drops the root's prefix from all names. No entity is ever fetched.
pugi::xml_node parse_xml(pugi::xml_document& document, std::string_view text, std::string_view part);
std::string xml_text(pugi::xml_node node);

/// The attribute, which is added if it is absent.
pugi::xml_attribute attribute_of(pugi::xml_node node, const char* name);
/// The child, which if absent is added where the schema's `order` of names puts it.
pugi::xml_node child_of(pugi::xml_node parent, const char* name, std::span<const std::string_view> order);
/// The r:id attribute, under whatever prefix.
std::string_view relationship_id(pugi::xml_node node);
void set_relationship_id(pugi::xml_node node, const std::string& id);

}  // namespace samovar::excel
