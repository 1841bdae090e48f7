#include "engine/inspection.h"

#include <algorithm>
#include <set>

#include <fmt/ranges.h>

#include "db/source.h"
#include "engine/entry_run.h"
#include "engine/plan.h"
#include "engine/transformation_run.h"
#include "model/job.h"
#include "model/option_reader.h"
#include "model/xml.h"

namespace samovar {
namespace {

/// The tags that every step or entry has, which the model reads.
bool is_common_tag(std::string_view path) {
  static const std::set<std::string_view> kCommon{"name",
                                                  "type",
                                                  "description",
                                                  "distribute",
                                                  "custom_distribution",
                                                  "copies",
                                                  "partitioning",
                                                  "target_step_partitioning",
                                                  "attributes",
                                                  "attributes_kjc",
                                                  "cluster_schema",
                                                  "remotesteps",
                                                  "GUI",
                                                  "parallel",
                                                  "draw",
                                                  "nr",
                                                  "xloc",
                                                  "yloc"};
  return kCommon.contains(path.substr(0, path.find('/')));
}

void note_unless_variable(std::vector<Error>& problems, const Error& error) {
  if (!hinges_on_variable(error)) problems.push_back(error);
}

/// Looks at the tags and connections of a step or entry. `place` says where a finding is.
template <class Kind>
void inspect_part(const Kind* type, pugi::xml_node element, const Scope& scope, const auto& place,
                  Inspection& inspection) {
  if (type == nullptr) return;
  const auto part = type->make();
  Declaration options;
  part->declare(options);
  std::vector<std::string> unknown = undeclared_tags(options, element);
  std::erase_if(unknown, is_common_tag);
  if (!unknown.empty())
    inspection.unknown_tags.push_back(place(Error("{} does not read <{}>", type->id, fmt::join(unknown, ">, <"))));

  const std::string name = xml::text(element, "connection");
  const std::vector<Connection> defined = scope.connections();
  const auto connection = std::ranges::find(defined, name, &Connection::name);
  // What a JNDI name leads to belongs to the machine, not to the file.
  if (connection == defined.end() || connection->access == "JNDI") return;
  try {
    db::Source::of(connection->resolved(Variables()));
  } catch (const Error& error) {
    note_unless_variable(inspection.problems, place(error));
  }
}

}  // namespace

bool hinges_on_variable(const Error& error) { return error.message().contains("${") || error.message().contains("%%"); }

Inspection inspect(const std::shared_ptr<const Transformation>& transformation, Scope& root) {
  TransformationRun run(transformation, root);
  Inspection inspection{.problems = run.check()};
  for (const std::size_t index : Plan::of(*transformation).steps) {
    const StepDefinition& step = transformation->steps[index];
    inspect_part(
        find_step_type(step.type), step.element, run.scope, [&](Error error) { return error.in_step(step.name); },
        inspection);
  }
  return inspection;
}

Inspection inspect(const Job& job, Scope& root) {
  const Scope scope(root, Scope::Kind::Job, job);
  Inspection inspection;
  for (const std::size_t index : job.reachable_entries()) {
    const EntryDefinition& entry = job.entries[index];
    const auto place = [&](Error error) { return error.in_entry(entry.name); };
    try {
      make_entry(entry, Variables());
    } catch (const Error& error) {
      note_unless_variable(inspection.problems, place(error));
    }
    inspect_part(find_entry_type(entry.type), entry.element, scope, place, inspection);
  }
  return inspection;
}

}  // namespace samovar
