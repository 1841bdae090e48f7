#include "engine/step.h"
#include "engine/transformation_run.h"
#include "engine/variable_reach.h"
#include "value/convert.h"
#include "value/java_number.h"

namespace samovar {
namespace {

struct Assignment {
  std::string field, variable, fallback;
  Reach reach = Reach::Process;

  void declare(Declaration& o) {
    o("field_name", field, "Field", "The field that gives the value.").names(Role::Field);
    o("variable_name", variable, "Variable", "The variable to set.");
    o.choice("variable_type", reach,
             {{"JVM", Reach::Process},
              {"PARENT_JOB", Reach::ThisJob},
              {"GP_JOB", Reach::ParentJob},
              {"ROOT_JOB", Reach::RootJob}},
             "Scope", "The furthest job that sees it; JVM is the whole process.");
    o("default_value", fallback, "Default value", "Set when no row comes.").variables();
  }
};

/// As Java prints it, whatever the field's mask.
std::string unformatted(const Field& field, const Value& value) {
  if (value.type() == Type::Integer) return std::to_string(value.integer());
  if (value.type() == Type::Number) return java_string(value.number());
  if (value.type() == Type::Date) return Printer({.type = Type::Date, .mask = "yyyy/MM/dd HH:mm:ss.SSS"}).print(value);
  return Printer(field).print(value);
}

class SetVariable : public Step {
  void declare(Declaration& o) override {
    o.list("fields/field", assignments_, "Variables", "One for each variable to set.");
    o("use_formatting", formats_, "Apply formatting", "Print numbers and dates by their field's mask.");
  }

  Task<> run(Hops& hops) override {
    bool has_row = false;
    while (auto batch = co_await hops.input().next()) {
      if (!has_row) set_from(batch->slice(0, 1));
      if (std::exchange(has_row, true) || batch->rows() > 1) {
        throw Error("a second row has come, but variables are set from one row only").at_row(2);
      }
      hops.put(std::move(*batch));
    }
    for (const Assignment& assignment : assignments_) {
      if (!has_row && !assignment.fallback.empty()) set(assignment, assignment.fallback);
    }
  }

  void set_from(const Batch& row) {
    for (const Assignment& assignment : assignments_) {
      const std::size_t index = row.schema().index_of(assignment.field);
      const Field& field = row.schema()[index];
      const Value value = row.column(index).at(0);
      set(assignment, formats_ ? Printer(field).print(value) : unformatted(field, value));
    }
  }

  void set(const Assignment& assignment, const std::string& value) {
    if (assignment.variable.empty()) throw Error("no variable is named for the field {}", shown(assignment.field));
    set_variable(context().run().scope, assignment.reach, assignment.variable, value);
    log_assignment(context().log(), LogLevel::Basic, assignment.variable, value);
  }

  std::vector<Assignment> assignments_;
  bool formats_ = false;
};

const RegisterStep<SetVariable> kType({
    .id = "SetVariable",
    .name = "Set variables",
    .category = "Job",
    .help = "Sets variables from one row, for the job entries that follow.",
});

}  // namespace
}  // namespace samovar
