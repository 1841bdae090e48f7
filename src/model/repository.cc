#include "model/repository.h"

#include <algorithm>
#include <set>

#include "base/ascii.h"
#include "base/error.h"
#include "base/file.h"
#include "model/xml.h"
#include "value/field.h"

namespace samovar {
namespace {

namespace fs = std::filesystem;
using Holds = Repository::Holds;

std::string_view extension(Holds kind) { return kind == Holds::Jobs ? ".kjb" : ".ktr"; }

/// With one slash in front, none behind, and no dots that could lead out of the repository.
fs::path normal(std::string_view path) {
  const fs::path rooted = fs::path("/" + ascii::replaced(path, "\\", "/") + "/").lexically_normal();
  return fs::path("/") / rooted.parent_path().relative_path();
}

}  // namespace

std::vector<RepositoryDefinition> RepositoryDefinition::load_all(const fs::path& kettle_folder) {
  fs::path file = "repositories.xml";
  if (!fs::exists(file)) file = kettle_folder / file;
  if (!fs::exists(file)) return {};
  const auto document = xml::load(file);
  std::vector<RepositoryDefinition> definitions;
  for (const pugi::xml_node element : xml::children(document->document_element(), "repository")) {
    definitions.push_back({xml::text(element, "id"), xml::text(element, "name"), xml::text(element, "description"),
                           xml::text(element, "base_directory")});
  }
  return definitions;
}

Repository::Repository(std::string name, fs::path location) : name_(std::move(name)), location_(std::move(location)) {
  if (fs::is_directory(location_)) {
    for (const fs::path& file : fs::directory_iterator(location_)) {
      if (file.extension() == ".kdb") connections_.push_back(Connection::read(xml::load(file)->document_element()));
    }
    return;
  }
  export_ = xml::load(location_);
  const pugi::xml_node root = export_->document_element();
  if (!ascii::equal_ignoring_case(root.name(), "repository")) {
    throw Error("{} is not a repository's export: it holds <{}>, not <repository>", location_.string(), root.name());
  }
  const auto add = [this](Holds kind, pugi::xml_node element, pugi::xml_node info) {
    exported_.push_back({normal(xml::text(info, "directory")), xml::text(info, "name"), kind, element});
  };
  for (const pugi::xml_node element : xml::children(root, "transformations/transformation")) {
    add(Holds::Transformations, element, xml::child(element, "info"));
  }
  for (const pugi::xml_node element : xml::children(root, "jobs/job")) add(Holds::Jobs, element, element);
}

template <class D>
std::shared_ptr<const D> Repository::load(std::string_view path, Holds kind, ParsedFiles<D>& parsed) const {
  if (path.ends_with(extension(kind))) path.remove_suffix(extension(kind).size());
  const fs::path place = normal(path);
  const auto placed = [](const D& read, std::string directory, std::string name) {
    auto document = std::make_shared<D>(read);
    document->file.clear();
    document->directory = std::move(directory);
    document->name = std::move(name);
    return document;
  };

  if (export_) {
    for (const Exported& item : exported_) {
      if (item.kind != kind || !same_name(item.name, place.filename().native())) continue;
      if (!same_name(item.directory, place.parent_path().native())) continue;
      return parsed.get(place, {}, [&](std::string_view) {
        return placed(*D::read(export_, item.element, {}), item.directory, item.name);
      });
    }
  } else if (const fs::path file = (location_ / place.relative_path()).concat(extension(kind)); fs::exists(file)) {
    return parsed.get(place, read_file(file), [&](std::string_view text) {
      const auto document = xml::parse(text, file.string());
      return placed(*D::read(document, document->document_element(), file), place.parent_path(), place.filename());
    });
  }
  throw Error("the repository {} has no {} {}", shown(name_), kind == Holds::Jobs ? "job" : "transformation",
              place.string());
}

std::shared_ptr<const Transformation> Repository::transformation(std::string_view path) const {
  return load(path, Holds::Transformations, transformations_);
}

std::shared_ptr<const Job> Repository::job(std::string_view path) const { return load(path, Holds::Jobs, jobs_); }

std::vector<std::string> Repository::list(std::string_view directory, Holds what) const {
  const fs::path place = normal(directory);
  std::set<std::string> names;
  bool found = false;
  for (const Exported& item : exported_) {
    const fs::path below = fs::path(item.directory).lexically_relative(place);
    if (*below.begin() == "..") continue;
    found = true;
    if (below == "." && item.kind == what) names.insert(item.name);
    if (below != "." && what == Holds::Directories) names.insert(*below.begin());
  }
  if (const fs::path folder = location_ / place.relative_path(); !export_ && fs::is_directory(folder)) {
    found = true;
    for (const fs::directory_entry& child : fs::directory_iterator(folder)) {
      if (what == Holds::Directories) {
        if (child.is_directory() && child.path().filename() != ".meta") names.insert(child.path().filename());
      } else if (child.path().extension() == extension(what)) {
        names.insert(child.path().stem());
      }
    }
  }
  if (!found) throw Error("the repository {} has no directory {}", shown(name_), place.string());
  return {names.begin(), names.end()};
}

}  // namespace samovar
