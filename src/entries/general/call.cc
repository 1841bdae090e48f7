#include "entries/general/call.h"

#include "base/ascii.h"
#include "engine/entry_run.h"
#include "engine/result_rows.h"

namespace samovar {

void Call::Passed::declare(Declaration& o) {
  o("name", name, "Parameter", "Its name in the child.");
  o("stream_name", field, "Field", "The field of the result row that gives the value.");
  o("value", value, "Value", "A text, which may hold variables.");
}

bool Call::Passed::from_field() const { return !ascii::trimmed(field).empty(); }

void Call::declare_call(Declaration& o, const Locator::Tags& tags) {
  locator_.declare(o, tags);
  launch_.declare(o);
  o("params_from_previous", rows_as_parameters_, "Copy results to parameters",
    "A child job also gets this job's parameter values. Fields are passed in any case.");
  o.choice("parameters/pass_all_parameters", passes_all_, {{"Y", true}, {"N", false}}, "Pass parameter values",
           "The child's other parameters take this job's values.");
  o.list("parameters/parameter", passed_, "Parameters", "Values for the child's parameters.");
  o("run_configuration", run_configuration_, "Run configuration", "Only Pentaho local is supported.").variables();
  o("slave_server_name", server_, "Remote server", "Not supported.");
  for (const char* tag : {"wait_until_finished", "follow_abort_remote", "logging_remote_work", "suppress_result_data",
                          "pass_export", "expand_remote_job"}) {
    o.ignore(tag, "It applies only on a remote server.");
  }
}

void Call::check() {
  const bool local = run_configuration_.empty() ? server_.empty() : run_configuration_ == "Pentaho local";
  if (local) return;
  throw Error("running elsewhere, on {}, is not supported. Choose the run configuration 'Pentaho local'",
              shown(run_configuration_.empty() ? server_ : run_configuration_));
}

void Call::run_each(Result& result, const std::function<void(const std::optional<Batch>&, const Log&)>& run_child) {
  const Launch::OwnLog own(launch_, context());
  const ResultRows rows(result.rows);
  context().run().take_turns(result, launch_.each_row ? rows.size() : 1, [&](std::uint64_t turn) {
    if (!launch_.each_row) return run_child(std::nullopt, own.log);
    result.rows.clear();
    if (!launch_.rows_as_arguments) result.rows.push_back(rows[turn]);
    run_child(rows[turn], own.log);
  });
  own.add_file_to(result);
}

void Call::prepare(Scope& child, const std::optional<Batch>& row, const Log& log) const {
  child.log = log.about(child.document->name.empty() ? child.document->title() : child.document->name);
  child.adopt_variables(context().variables());
  if (launch_.rows_as_arguments) {
    child.arguments = row ? texts_of(*row) : std::vector<std::string>();
    return;
  }
  if (!launch_.arguments.empty()) child.arguments = launch_.arguments;
  for (std::string& argument : child.arguments) argument = context().variables().substitute(argument);
}

void Call::take_counts(Result& result, Result child) {
  result.lines = {};
  result.errors = 0;
  child.rows.clear();
  add_to(result, child);
}

}  // namespace samovar
