#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "model/job.h"
#include "model/parsed_files.h"
#include "model/transformation.h"

namespace samovar {

/// A repository as repositories.xml defines it.
struct RepositoryDefinition {
  std::string id, name, description, base_directory;

  /// From repositories.xml in the working folder, or else in `kettle_folder`.
  static std::vector<RepositoryDefinition> load_all(const std::filesystem::path& kettle_folder);
};

/// Jobs and transformations by paths such as /etl/nightly: a file repository, or the XML export of any repository.
class Repository {
 public:
  enum class Holds : std::uint8_t { Transformations, Jobs, Directories };

  /// `location` is a file repository's folder, or an export.
  Repository(std::string name, std::filesystem::path location);

  const std::string& name() const { return name_; }
  const std::filesystem::path& location() const { return location_; }
  /// The connections that a file repository keeps for all its documents.
  const std::vector<Connection>& connections() const { return connections_; }

  /// The path may end in .ktr or .kjb. One that leads nowhere is an Error.
  std::shared_ptr<const Transformation> transformation(std::string_view path) const;
  std::shared_ptr<const Job> job(std::string_view path) const;
  /// The names in a directory, sorted.
  std::vector<std::string> list(std::string_view directory, Holds what) const;

 private:
  struct Exported {
    std::string directory, name;
    Holds kind;
    pugi::xml_node element;
  };

  template <class D>
  std::shared_ptr<const D> load(std::string_view path, Holds kind, ParsedFiles<D>& parsed) const;

  std::string name_;
  std::filesystem::path location_;
  std::vector<Connection> connections_;
  std::shared_ptr<const pugi::xml_document> export_;
  std::vector<Exported> exported_;
  mutable ParsedFiles<Transformation> transformations_;
  mutable ParsedFiles<Job> jobs_;
};

}  // namespace samovar
