#include "engine/scope.h"

#include "base/error.h"
#include "formats/path.h"
#include "model/document.h"
#include "model/kettle_home.h"
#include "model/repository.h"
#include "model/xml.h"
#include "value/calendar.h"
#include "value/field.h"

namespace samovar {
namespace {

/// Where the date range starts until a log table says otherwise: 1899-12-31 23:00 UTC.
constexpr std::int64_t kEarliestDate = -2'208'992'400'000;

void set_internal_variables(Variables& variables, std::string_view kind, const Document& document) {
  const bool in_repository = document.file.empty();
  const std::string folder = in_repository ? document.directory : file_url(document.file.parent_path());
  variables.set(fmt::format("Internal.{}.Name", kind), document.name);
  variables.set(fmt::format("Internal.{}.Filename.Name", kind), document.file.filename().string());
  variables.set(fmt::format("Internal.{}.Filename.Directory", kind), folder);
  variables.set(fmt::format("Internal.{}.Repository.Directory", kind), folder);
  variables.set("Internal.Entry.Current.Directory", in_repository && folder == "/" ? "" : folder);
}

}  // namespace

Scope::Scope(const KettleHome& home, Log log) : home(&home), variables(home.variables), log(std::move(log)) {}

Scope::Scope(Scope& parent, Kind kind, const Document& document)
    : kind(kind),
      parent(&parent),
      document(&document),
      home(parent.home),
      variables(parent.variables),
      arguments(parent.arguments),
      log(parent.log.about(document.name.empty() ? document.title() : document.name)),
      stop(parent.stop),
      work(parent.work),
      observer(parent.observer),
      repository(parent.repository),
      dry_run(parent.dry_run),
      range_start(kEarliestDate),
      range_end(now_millis()) {
  set_internal_variables(variables, kind == Kind::Job ? "Job" : "Transformation", document);
}

void Scope::adopt_variables(const Variables& inherited) {
  if (inherited.all() == parent->variables.all()) return;
  variables = inherited;
  set_internal_variables(variables, kind == Kind::Job ? "Job" : "Transformation", *document);
}

void Scope::activate_parameters(const std::map<std::string, std::string>& given) {
  for (const Parameter& parameter : document->parameters) {
    const auto found = given.find(parameter.name);
    variables.set(parameter.name,
                  found != given.end() && !found->second.empty() ? found->second : parameter.default_value);
  }
}

std::vector<Connection> Scope::connections() const {
  if (document == nullptr) return home->shared_connections;
  const std::string own_file =
      xml::text(document->element, kind == Kind::Job ? "shared_objects_file" : "info/shared_objects_file");
  std::vector<Connection> all = home->shared_connections;
  if (!own_file.empty()) {
    const auto file = local_path(variables.substitute(own_file));
    all = exists(file) ? read_shared_connections(file) : std::vector<Connection>();
  }
  if (repository != nullptr)
    all.insert(all.begin(), repository->connections().begin(), repository->connections().end());
  all.insert(all.end(), document->connections.begin(), document->connections.end());
  return all;
}

Connection Scope::connection(std::string_view name, const Variables& with) const {
  if (name.empty()) throw Error("no database connection is chosen");
  const std::string wanted = with.substitute(name);
  for (const Connection& candidate : connections()) {
    if (same_name(candidate.name, name) || same_name(candidate.name, wanted)) return candidate.resolved(with);
  }
  throw Error("there is no connection {}, in this file or in {}", shown(wanted),
              (home->folder / "shared.xml").string());
}

std::filesystem::path Scope::state_folder() const {
  return home->variables.get("SAMOVAR_STATE", (home->folder / "samovar").string());
}

}  // namespace samovar
