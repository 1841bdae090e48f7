#include "model/document.h"

#include "model/xml.h"

namespace samovar {

void Document::read_common(std::shared_ptr<const pugi::xml_document> owner, pugi::xml_node root, pugi::xml_node info) {
  xml = std::move(owner);
  element = root;
  name = xml::text(info, "name");
  directory = xml::text(info, "directory");
  for (const pugi::xml_node parameter : xml::children(info, "parameters/parameter")) {
    parameters.push_back(
        {xml::text(parameter, "name"), xml::text(parameter, "default_value"), xml::text(parameter, "description")});
  }
  for (const pugi::xml_node connection : xml::children(root, "connection"))
    connections.push_back(Connection::read(connection));
}

}  // namespace samovar
