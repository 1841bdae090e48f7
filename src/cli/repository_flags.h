#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "cli/kettle_flags.h"
#include "engine/scope.h"
#include "model/repository.h"

namespace samovar {

/// The repository that -rep or KETTLE_REPOSITORY names: by its name in repositories.xml, or by the path of its folder
/// or export. It is the repository of `root` for as long as this lives.
class RepositoryFlags {
 public:
  RepositoryFlags(const KettleFlags& flags, Scope& root);
  RepositoryFlags(const RepositoryFlags&) = delete;
  ~RepositoryFlags() { root_.repository = nullptr; }

  /// Prints what -listrep, -listdir or `list_flag` asks for, if one does, and gives the exit code.
  std::optional<int> print_listing(std::string_view list_flag, Repository::Holds what) const;
  /// The path that -dir and `name_flag` make, if there is a repository and that flag is given.
  std::optional<std::string> path_of(std::string_view name_flag) const;

 private:
  const KettleFlags& flags_;
  Scope& root_;
  std::optional<Repository> repository_;
};

}  // namespace samovar
