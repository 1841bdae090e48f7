#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include <pugixml.hpp>

#include "model/connection.h"

namespace samovar {

struct Parameter {
  std::string name, default_value, description;
};

/// What transformations and jobs have in common.
struct Document {
  std::string name;
  std::filesystem::path file;  ///< Absolute. Empty for one that came from no file of its own.
  std::string directory;       ///< Its folder in a repository.
  std::vector<Parameter> parameters;
  std::vector<Connection> connections;
  pugi::xml_node element;
  std::shared_ptr<const pugi::xml_document> xml;  ///< Keeps `element` and those below it alive.

  /// Fills all but `file`. `info` is the element that holds the name and parameters.
  void read_common(std::shared_ptr<const pugi::xml_document> owner, pugi::xml_node root, pugi::xml_node info);
  /// What messages call it.
  std::string title() const { return file.empty() ? name : file.filename().string(); }
};

}  // namespace samovar
