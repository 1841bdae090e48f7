#include "cli/repository_flags.h"

#include <algorithm>

#include "base/error.h"
#include "cli/kettle_command.h"
#include "formats/path.h"
#include "model/kettle_home.h"
#include "value/field.h"

namespace samovar {
namespace {

std::filesystem::path location_of(const std::string& name, const Scope& root) {
  const std::vector<RepositoryDefinition> known = RepositoryDefinition::load_all(root.home->folder);
  const auto found = std::ranges::find_if(known, [&](const auto& each) { return same_name(each.name, name); });
  if (found == known.end()) {
    if (exists(local_path(name))) return local_path(name);
    throw Error("there is no repository {}, in {} or as a folder or export", shown(name),
                (root.home->folder / "repositories.xml").string());
  }
  if (found->id != "KettleFileRepository") {
    throw Error(
        "the repository {} is kept in a database or on a server ({}), which is not supported. Export it in Spoon "
        "(Tools > Repository > Export Repository), and run from that file with -rep=FILE.xml",
        shown(name), found->id);
  }
  return local_path(root.variables.substitute(found->base_directory));
}

}  // namespace

RepositoryFlags::RepositoryFlags(const KettleFlags& flags, Scope& root) : flags_(flags), root_(root) {
  const std::string name = flags.value("rep").empty() ? root.variables.get("KETTLE_REPOSITORY") : flags.value("rep");
  if (name.empty() || flags.is_on("norep") || flags.is_on("listrep")) return;
  root.repository = &repository_.emplace(name, location_of(name, root));
}

std::optional<int> RepositoryFlags::print_listing(std::string_view list_flag, Repository::Holds what) const {
  if (flags_.is_on("listrep")) {
    fmt::println("List of repositories:");
    int number = 0;
    for (const RepositoryDefinition& each : RepositoryDefinition::load_all(root_.home->folder)) {
      fmt::println("#{} : {} [{}] id={}", ++number, each.name, each.description, each.id);
    }
    return exit_code::kNothingRun;
  }
  if (!repository_ || !(flags_.is_on(list_flag) || flags_.is_on("listdir"))) return std::nullopt;
  const Repository::Holds listed = flags_.is_on(list_flag) ? what : Repository::Holds::Directories;
  for (const std::string& name : repository_->list(flags_.value("dir"), listed)) fmt::println("{}", name);
  return exit_code::kSuccess;
}

std::optional<std::string> RepositoryFlags::path_of(std::string_view name_flag) const {
  if (!repository_ || flags_.value(name_flag).empty()) return std::nullopt;
  return flags_.value("dir") + "/" + flags_.value(name_flag);
}

}  // namespace samovar
