#include "engine/entry.h"
#include "engine/scope.h"
#include "expr/javascript/native.h"
#include "expr/javascript/row_meta.h"
#include "expr/javascript/variable_space.h"
#include "model/document.h"

namespace samovar {
namespace {

using js::Handle;

/// A count as a variable of the script, and as a property of previous_result.
struct Count {
  const char *variable, *property;
  std::uint64_t* value;
};

std::array<Count, 8> counts_of(Result& result) {
  Lines& lines = result.lines;
  return {{{"errors", "NrErrors", &result.errors},
           {"lines_input", "NrLinesInput", &lines.input},
           {"lines_output", "NrLinesOutput", &lines.output},
           {"lines_updated", "NrLinesUpdated", &lines.updated},
           {"lines_rejected", "NrLinesRejected", &lines.rejected},
           {"lines_read", "NrLinesRead", &lines.read},
           {"lines_written", "NrLinesWritten", &lines.written},
           {"lines_deleted", "NrLinesDeleted", &lines.deleted}}};
}

std::int64_t whole(const Handle& value) {
  const double number = value.number();
  return std::abs(number) < 0x1p62 ? static_cast<std::int64_t>(number) : 0;
}

/// Pairs of a row's description and its values.
Handle read_rows(js::Interpreter& js, const std::vector<Batch>& batches) {
  Handle rows = js.make_array();
  std::size_t count = 0;
  Handle meta;
  const Schema* described = nullptr;
  for (const Batch& batch : batches) {
    if (described == nullptr || *described != batch.schema()) meta = js::make_row_meta(js, batch.schema());
    described = &batch.schema();
    for (std::size_t row = 0; row < batch.rows(); ++row)
      rows.set_at(count++, js::lifting::result(js, std::array{meta, js.java().make_row(batch, row)}));
  }
  return rows;
}

Handle make_result(js::Interpreter& js, Result& result, std::int64_t entry_number) {
  const Handle state = js.make_object(), files = js.make_array();
  for (const Count& count : counts_of(result)) state.set(count.property, js.make(*count.value));
  state.set("Result", js.make(result.success));
  state.set("ExitStatus", js.make(result.exit_status));
  state.set("EntryNr", js.make(entry_number));
  state.set("NrFilesRetrieved", js.make(0));
  state.set("LogText", js.make(result.log_text));
  const std::vector<ResultFile> listed = result.files.list();
  for (std::size_t i = 0; i < listed.size(); ++i) {
    const Handle file = js.make_object();
    file.set("name", js.make(listed[i].name));
    file.set("origin", js.make(listed[i].origin));
    file.set("comment", js.make(listed[i].comment));
    files.set_at(i, file);
  }
  const Handle rows = js.make_function("rows", [&](const js::Call&) { return read_rows(js, result.rows); });
  return js.module("job_result")["Result"]({state, rows, files});
}

/// Takes over what the script has changed in previous_result.
void store_result(js::Interpreter& js, const Handle& object, Result& result) {
  const Handle state = object["$state"];
  for (const Count& count : counts_of(result)) *count.value = std::max<std::int64_t>(whole(state[count.property]), 0);
  result.exit_status = static_cast<int>(whole(state["ExitStatus"]));
  result.files.erase_if(
      [&](const ResultFile& file) { return !object["$files"].invoke("containsKey", {js.make(file.name)}).truthy(); });
  const Handle kept = object.invoke("$keptRows");
  if (kept.is_null()) return;
  std::vector<std::pair<const Batch*, Row>> places;
  for (const Batch& batch : result.rows) {
    for (Row row = 0; row < batch.rows(); ++row) places.emplace_back(&batch, row);
  }
  std::vector<Batch> rows;
  Rows run;
  for (std::size_t i = 0, count = kept.size(); i < count; ++i) {
    if (!kept.at(i).is_number()) throw Error("a script can keep or drop the result's rows, but not add its own");
    const auto [batch, row] = places.at(whole(kept.at(i)));
    run.push_back(row);
    if (i + 1 == count || places.at(whole(kept.at(i + 1))).first != batch)
      rows.push_back(batch->take(std::exchange(run, {})));
  }
  result.rows = std::move(rows);
}

class JavaScript : public Entry {
  void declare(Declaration& o) override {
    o("script", script_, "Script", "The entry succeeds if the last expression is true.").names(Role::Script);
  }

  void check() override { js::check_supported(js::Script(script_)); }

  void run(Result& result) override {
    js::Interpreter js(context().variables(), [this] { return context().stopping(); });
    Handle previous;
    const auto previous_result = [&] {
      if (previous.is_undefined()) previous = make_result(js, result, context().number());
      return previous;
    };
    const auto offer = [&](std::string_view name, auto value) {
      js.offer_value(name, [&js, value] { return js.make(value); });
    };
    for (const Count& count : counts_of(result)) offer(count.variable, *count.value);
    offer("exit_status", result.exit_status);
    offer("files_retrieved", 0);
    offer("nr", context().number());
    offer("is_windows", false);
    js.offer_value("previous_result", previous_result);
    js.offer_value("rows", [&] { return previous_result().invoke("getRows").invoke("toArray"); });
    const std::vector<js::VariableSpace> chain = spaces();
    js.offer_value("_entry_", [&] { return js::make_variable_space(js, chain); });
    js.offer_value("parent_job", [&] { return js::make_variable_space(js, std::span(chain).subspan(1)); });

    const bool success = js.run(js::Script(script_), "the script").truthy();
    if (!previous.is_undefined()) store_result(js, previous, result);
    result.success = success;
    result.errors = 0;
  }

  std::vector<js::VariableSpace> spaces() const {
    std::vector<js::VariableSpace> chain{{context().name(), &context().variables(), context().log()}};
    for (Scope* scope = &context().scope(); scope->kind != Scope::Kind::Process; scope = scope->parent)
      chain.push_back({scope->document->name, &scope->variables, scope->log, scope->kind == Scope::Kind::Job});
    return chain;
  }

  std::string script_;
};

const RegisterEntry<JavaScript> kType({
    .id = "EVAL",
    .name = "JavaScript",
    .category = "Scripting",
    .help = "Runs JavaScript that sees the previous result and the job's variables.",
    .keeps_errors = true,
});

}  // namespace
}  // namespace samovar
