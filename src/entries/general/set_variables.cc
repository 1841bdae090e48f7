#include <algorithm>
#include <array>

#include "engine/entry.h"
#include "engine/variable_reach.h"
#include "formats/file_stage.h"
#include "formats/path.h"
#include "model/properties.h"

namespace samovar {
namespace {

constexpr auto kReaches = std::to_array<std::pair<std::string_view, Reach>>({
    {"JVM", Reach::Process},
    {"CURRENT_JOB", Reach::ThisJob},
    {"PARENT_JOB", Reach::ParentJob},
    {"ROOT_JOB", Reach::RootJob},
});

struct Assignment {
  std::string name, value;
  Reach reach = Reach::Process;

  void declare(Declaration& o) {
    o("variable_name", name, "Name", "The variable to set.");
    o("variable_value", value, "Value", "An empty value unsets the variable.");
    o.choice("variable_type", reach, kReaches, "Scope", "The furthest job that sees it; JVM is the whole process.");
  }
};

class SetVariables : public Entry {
  void declare(Declaration& o) override {
    o("replacevars", substitutes_, "Variable substitution",
      "Resolve variables in names and values now, and let the list override the file.");
    o("filename", file_, "Properties file", "A file of variables to set first, in UTF-8.").names(Role::Path);
    o.choice("file_variable_type", file_reach_, kReaches, "Scope of the file", "As for a variable of the list.");
    o.list("fields/field", assignments_, "Variables", "Set in order, so a value may use those before it.");
  }

  void run(Result& result) override {
    std::vector<std::pair<std::string, std::string>> from_file;
    if (!file_.empty()) from_file = parse_properties(context().files().read(local_path(file_)));
    std::vector<std::string_view> names;
    for (const auto& [name, value] : from_file) {
      set({name, value, file_reach_}, false);
      names.push_back(name);
    }
    for (const Assignment& assignment : assignments_) {
      if (substitutes_ || !std::ranges::contains(names, assignment.name)) set(assignment, assignment.value.empty());
      names.push_back(assignment.name);
    }
    result.success = true;
  }

  void set(const Assignment& assignment, bool unsets) {
    if (assignment.name.empty()) return;
    Variables& own = context().variables();
    const std::string name = substitutes_ ? own.substitute(assignment.name) : assignment.name;
    const std::string value = substitutes_ ? own.substitute(assignment.value) : assignment.value;
    unsets ? own.unset(name) : own.set(name, value);
    set_variable(context().scope(), assignment.reach, name,
                 unsets ? std::nullopt : std::optional<std::string_view>(value));
    log_assignment(context().log(), LogLevel::Detailed, name, value);
  }

  bool substitutes_ = false;
  std::string file_;
  Reach file_reach_ = Reach::Process;
  std::vector<Assignment> assignments_;
};

const RegisterEntry<SetVariables> kType({
    .id = "SET_VARIABLES",
    .name = "Set variables",
    .category = "General",
    .help = "Sets variables, from a list or a properties file, for the entries that follow.",
});

}  // namespace
}  // namespace samovar
