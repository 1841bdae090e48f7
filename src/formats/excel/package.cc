#include "formats/excel/package.h"

#include <algorithm>
#include <filesystem>
#include <sstream>

#include "base/ascii.h"
#include "base/error.h"

namespace samovar::excel {
namespace {

constexpr const char* kContentTypes = "[Content_Types].xml";
constexpr const char* kRelationshipNamespace = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

std::string relationships_part(const std::filesystem::path& part) {
  return part.parent_path() / "_rels" / (part.filename().string() + ".rels");
}

Relationship relationship_of(pugi::xml_node node, const std::filesystem::path& source) {
  const std::string_view type = node.attribute("Type").value();
  Relationship relationship{.id = node.attribute("Id").value(), .type = std::string(type.substr(type.rfind('/') + 1))};
  if (node.attribute("TargetMode").value() != std::string_view("External")) {
    relationship.part =
        ("/" / source.parent_path() / node.attribute("Target").value()).lexically_normal().relative_path();
  }
  return relationship;
}

/// The target by which `source` names `part`.
std::string target_of(const std::filesystem::path& part, const std::filesystem::path& source) {
  return ("/" / part).lexically_relative(("/" / source).parent_path());
}

struct PrefixRemover : pugi::xml_tree_walker {
  std::string prefix;
  bool for_each(pugi::xml_node& node) override {
    const std::string name = node.name();
    if (name.starts_with(prefix)) node.set_name(name.c_str() + prefix.size());
    return true;
  }
};

}  // namespace

Package::Package() {
  changed_[kContentTypes] = std::string(
      R"(<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">)"
      R"(<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>)"
      R"(<Default Extension="xml" ContentType="application/xml"/></Types>)");
}

Package::Package(const File& file) : archive_(file) {}

bool Package::contains(const std::string& part) const {
  return changed_.contains(part) || (archive_ && archive_->contains(part));
}

ReadBytes Package::stream(const std::string& part) const {
  if (!changed_.contains(part)) return archive_.value().open(part);
  return [text = bytes(part), given = std::size_t{0}](std::span<char> room) mutable {
    const std::size_t count = text.copy(room.data(), room.size(), given);
    given += count;
    return count;
  };
}

std::string Package::bytes(const std::string& part) const {
  const auto found = changed_.find(part);
  if (found == changed_.end()) return archive_.value().read(part);
  if (const auto* text = std::get_if<std::string>(&found->second)) return *text;
  return kXmlDeclaration + xml_text(std::get<pugi::xml_document>(found->second));
}

pugi::xml_node Package::xml(const std::string& part) {
  if (const auto found = changed_.find(part); found != changed_.end()) {
    if (auto* document = std::get_if<pugi::xml_document>(&found->second)) return document->document_element();
  }
  const std::string text = bytes(part);
  return parse_xml(changed_[part].emplace<pugi::xml_document>(), text, part);
}

std::string Package::add(std::string_view pattern, std::string_view content_type, std::string bytes) {
  std::string part;
  for (int number = 1; part.empty() || (contains(part) && pattern.contains("{}")); ++number) {
    part = ascii::replaced(pattern, "{}", std::to_string(number));
  }
  changed_[part] = std::move(bytes);
  if (content_type.empty()) return part;
  pugi::xml_node entry = xml(kContentTypes).append_child("Override");
  entry.append_attribute("PartName") = ("/" + part).c_str();
  entry.append_attribute("ContentType") =
      (content_type.contains('/')
           ? std::string(content_type)
           : fmt::format("application/vnd.openxmlformats-officedocument.spreadsheetml.{}+xml", content_type))
          .c_str();
  return part;
}

std::string Package::content_type_of(const std::string& part) {
  return xml(kContentTypes).find_child_by_attribute("PartName", ("/" + part).c_str()).attribute("ContentType").value();
}

pugi::xml_node Package::relationship_list(const std::string& part) {
  const std::string list = relationships_part(part);
  if (!contains(list)) {
    replace(list, R"(<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"/>)");
  }
  return xml(list);
}

std::vector<Relationship> Package::relationships(const std::string& part) {
  std::vector<Relationship> found;
  if (!contains(relationships_part(part))) return found;
  for (const pugi::xml_node node : relationship_list(part).children("Relationship")) {
    found.push_back(relationship_of(node, part));
  }
  return found;
}

std::optional<std::string> Package::related(const std::string& part, std::string_view type) {
  for (Relationship& relationship : relationships(part)) {
    if (relationship.type == type && contains(relationship.part)) return std::move(relationship.part);
  }
  return std::nullopt;
}

std::string Package::relate(const std::string& part, std::string_view type, const std::string& target, bool external) {
  pugi::xml_node list = relationship_list(part);
  // Ids of this form stay in ascending order at the end of the list, which spares a search for each of many links.
  constexpr std::string_view kPrefix = "rIdS";
  const auto number_of = [&](pugi::xml_node node) {
    const std::string_view id = node.attribute("Id").value();
    return id.starts_with(kPrefix) ? ascii::integer(id.substr(kPrefix.size())).value_or(0) : 0;
  };
  std::int64_t last = number_of(list.last_child());
  if (last == 0) {
    for (const pugi::xml_node node : list) last = std::max(last, number_of(node));
  }
  const std::string id = fmt::format("{}{}", kPrefix, last + 1);
  pugi::xml_node node = list.append_child("Relationship");
  node.append_attribute("Id") = id.c_str();
  node.append_attribute("Type") = fmt::format("{}/{}", kRelationshipNamespace, type).c_str();
  node.append_attribute("Target") = (external ? target : target_of(target, part)).c_str();
  if (external) node.append_attribute("TargetMode") = "External";
  return id;
}

void Package::unrelate(const std::string& part, std::string_view id) {
  pugi::xml_node list = relationship_list(part);
  const pugi::xml_node node = list.find_child_by_attribute("Id", std::string(id).c_str());
  if (!node) return;
  if (std::string target = relationship_of(node, part).part; !target.empty()) unrelated_.push_back(std::move(target));
  list.remove_child(node);
}

void Package::copy_relationships(const std::string& from, const std::string& to) {
  if (!contains(relationships_part(from))) return;
  // A sheet's drawing's chart's style is as deep as real files go.
  const auto copy_all = [this](const auto& recurse, const std::string& source, const std::string& copy, int depth) {
    if (!contains(relationships_part(source))) return;
    if (depth > 6) throw Error("the workbook is damaged: the relationships of {} form a loop", source);
    for (const pugi::xml_node original : relationship_list(source).children("Relationship")) {
      const pugi::xml_node node = relationship_list(copy).append_copy(original);
      auto [id, type, part] = relationship_of(original, source);
      if (!contains(part)) continue;
      if (type != "image") {
        const std::filesystem::path path = part;
        std::string stem = path.stem();
        stem.erase(stem.find_last_not_of("0123456789") + 1);
        part = add((path.parent_path() / (stem + "{}" + path.extension().string())).string(), content_type_of(part),
                   bytes(part));
        recurse(recurse, path, part, depth + 1);
      }
      node.attribute("Target") = target_of(part, copy).c_str();
    }
  };
  copy_all(copy_all, from, to, 0);
}

void Package::collect_reachable(const std::string& part, std::set<std::string>& reached) {
  for (std::vector<std::string> pending{part}; !pending.empty();) {
    const std::string next = std::move(pending.back());
    pending.pop_back();
    if (!reached.insert(ascii::lower(next)).second) continue;
    reached.insert(ascii::lower(relationships_part(next)));
    for (Relationship& relationship : relationships(next)) {
      if (!relationship.part.empty()) pending.push_back(std::move(relationship.part));
    }
  }
}

void Package::save(const WriteBytes& write) {
  std::set<std::string> skipped, reachable;
  for (const std::string& part : unrelated_) collect_reachable(part, skipped);
  if (!skipped.empty()) collect_reachable("", reachable);
  std::erase_if(skipped, [&](const std::string& part) { return reachable.contains(part); });
  pugi::xml_node types = xml(kContentTypes);
  for (const pugi::xml_node entry : std::vector(types.begin(), types.end())) {
    const std::string part = ascii::lower(entry.attribute("PartName").value());
    if (!part.empty() && skipped.contains(part.substr(1))) types.remove_child(entry);
  }

  ZipWriter zip;
  const auto comes_first = [&](const std::string& part) { return skipped.insert(ascii::lower(part)).second; };
  for (auto& [part, content] : changed_) {
    if (!comes_first(part)) continue;
    if (const File* file = std::get_if<File>(&content)) {
      zip.add(part, *file);
    } else {
      if (std::holds_alternative<pugi::xml_document>(content)) content = bytes(part);
      zip.add(part, std::string_view(std::get<std::string>(content)));
    }
  }
  for (const std::string& part : archive_ ? archive_->names() : std::vector<std::string>()) {
    if (!part.ends_with('/') && comes_first(part)) zip.add(part, *archive_);
  }
  zip.finish(write);
}

pugi::xml_node parse_xml(pugi::xml_document& document, std::string_view text, std::string_view part) {
  const auto result =
      document.load_buffer(text.data(), text.size(), pugi::parse_default | pugi::parse_ws_pcdata_single);
  if (!result) throw Error("the workbook's {} is damaged: {}", part, result.description());
  pugi::xml_node root = document.document_element();
  const std::string name = root.name();
  if (const std::size_t colon = name.find(':'); colon != std::string::npos) {
    PrefixRemover remover;
    remover.prefix = name.substr(0, colon + 1);
    document.traverse(remover);
    const pugi::xml_attribute uri = root.attribute(("xmlns:" + name.substr(0, colon)).c_str());
    if (uri) attribute_of(root, "xmlns") = uri.value();
  }
  return root;
}

std::string xml_text(pugi::xml_node node) {
  std::ostringstream text;
  node.print(text, "", pugi::format_raw);
  return std::move(text).str();
}

pugi::xml_attribute attribute_of(pugi::xml_node node, const char* name) {
  const pugi::xml_attribute found = node.attribute(name);
  return found ? found : node.append_attribute(name);
}

pugi::xml_node child_of(pugi::xml_node parent, const char* name, std::span<const std::string_view> order) {
  if (const pugi::xml_node found = parent.child(name)) return found;
  const std::span earlier(order.begin(), std::ranges::find(order, name));
  pugi::xml_node previous = parent.last_child();
  while (previous && !std::ranges::contains(earlier, previous.name())) previous = previous.previous_sibling();
  return previous ? parent.insert_child_after(name, previous) : parent.prepend_child(name);
}

std::string_view relationship_id(pugi::xml_node node) {
  for (const pugi::xml_attribute attribute : node.attributes()) {
    if (std::string_view(attribute.name()).ends_with(":id")) return attribute.value();
  }
  return {};
}

void set_relationship_id(pugi::xml_node node, const std::string& id) {
  attribute_of(node.root().first_child(), "xmlns:r") = kRelationshipNamespace;
  attribute_of(node, "r:id") = id.c_str();
}

}  // namespace samovar::excel
