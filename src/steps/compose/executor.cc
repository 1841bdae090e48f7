#include "steps/compose/executor.h"

#include <unistd.h>

#include <algorithm>

#include "engine/log_layout.h"
#include "formats/path.h"
#include "value/compare.h"
#include "value/convert.h"
#include "value/default_mask.h"

namespace samovar {
namespace {

using Clock = std::chrono::steady_clock;

struct OutcomeColumn {
  std::string_view tag, label;
  Type type;
  int length;
};

constexpr auto kOutcomeColumns = std::to_array<OutcomeColumn>({
    {"execution_time_field", "Execution time (ms)", Type::Integer, 15},
    {"execution_result_field", "Execution result", Type::Boolean, -1},
    {"execution_errors_field", "Number of errors", Type::Integer, 9},
    {"execution_lines_read_field", "Rows read", Type::Integer, 9},
    {"execution_lines_written_field", "Rows written", Type::Integer, 9},
    {"execution_lines_input_field", "Rows input", Type::Integer, 9},
    {"execution_lines_output_field", "Rows output", Type::Integer, 9},
    {"execution_lines_rejected_field", "Rows rejected", Type::Integer, 9},
    {"execution_lines_updated_field", "Rows updated", Type::Integer, 9},
    {"execution_lines_deleted_field", "Rows deleted", Type::Integer, 9},
    {"execution_files_retrieved_field", "Files retrieved", Type::Integer, 9},
    {"execution_exit_status_field", "Exit status", Type::Integer, 3},
    {"execution_log_text_field", "Log text", Type::String, -1},
    {"execution_log_channelid_field", "Log channel id", Type::String, 50},
});
constexpr std::size_t kLogTextColumn = 12;

/// In the order of kOutcomeColumns.
std::array<Value, kOutcomeColumns.size()> outcome_values(const Result& result, Clock::duration taken,
                                                         std::string log_text, std::string channel) {
  const auto count = [](auto n) { return Value::integer(static_cast<std::int64_t>(n)); };
  const Lines& n = result.lines;
  return {count(taken / std::chrono::milliseconds(1)),
          Value::boolean(result.success),
          count(result.errors),
          count(n.read),
          count(n.written),
          count(n.input),
          count(n.output),
          count(n.rejected),
          count(n.updated),
          count(n.deleted),
          count(0),
          count(result.exit_status),
          Value::text(std::move(log_text)),
          Value::text(std::move(channel))};
}

bool leads_to(const Hops& hops, std::string_view step) {
  return !step.empty() &&
         std::ranges::any_of(hops.targets(), [&](const std::string& target) { return same_name(target, step); });
}

}  // namespace

std::string parameter_text(const Batch& batch, std::size_t field, std::size_t row) {
  return Printer(batch.schema()[field]).print(batch.column(field).at(row));
}

void Executor::declare_common(Declaration& o, const Locator::Tags& tags) {
  locator_.declare(o, tags);
  o("group_size", group_size_, "Rows per run", "0 sends all rows to one run; empty groups by field or time");
  o("group_field", group_field_, "Field to group on", "A change of its value starts a new run")
      .variables()
      .names(Role::Field);
  o("group_time", group_millis_, "Time to group for (ms)", "Rows that come within this time go to one run");
  o.list("parameters/variablemapping", parameters_.assignments, "Parameters", "Values for the child");
  o("parameters/inherit_all_vars", parameters_.inherits, "Inherit all variables",
    "The child sees this transformation's variables, and they fill its parameters of the same name");
  o("execution_result_target_step", outcome_target_, "Target for outcomes", "Gets one row for each run")
      .names(Role::TargetStep);
  for (std::size_t i = 0; i < kOutcomeColumns.size(); ++i) {
    o(kOutcomeColumns[i].tag, outcome_names_[i], kOutcomeColumns[i].label, "The outcome's field for it; empty for none")
        .names(Role::NewField);
  }
  o("result_rows_target_step", rows_target_, "Target for result rows", "Gets the child's result rows")
      .names(Role::TargetStep);
  o.list("result_rows_field", result_fields_, "Result row fields", "The layout of the result rows");
  o("result_files_target_step", files_target_, "Target for result files", "Gets a row for each result file")
      .names(Role::TargetStep);
  o("result_files_file_name_field", file_name_field_.name, "File name field", "The field of those rows")
      .names(Role::NewField);
}

Schema Executor::outcome_fields() const {
  std::vector<Field> fields;
  for (std::size_t i = 0; i < kOutcomeColumns.size(); ++i) {
    const OutcomeColumn& column = kOutcomeColumns[i];
    if (outcome_names_[i].empty()) continue;
    fields.push_back(new_field(outcome_names_[i], column.type, column.length, column.length > 0 ? 0 : -1));
  }
  return Schema().plus(fields);
}

Schema Executor::fields(const InputFields& in) {
  if (in.target().empty()) return in.main();
  if (same_name(in.target(), outcome_target_)) return outcome_fields();
  if (same_name(in.target(), files_target_)) return Schema({file_name_field_});
  return same_name(in.target(), rows_target_) ? schema_of(result_fields_) : in.main();
}

Task<> Executor::run(Hops& hops) {
  group_start_ = Clock::now();
  while (auto batch = co_await hops.input().next()) {
    if (leads_to(hops, pass_through_target_)) hops.put(pass_through_target_, *batch);
    for (std::size_t first = 0; first < batch->rows();) {
      const auto [rows, completes] = extent_of_group(*batch, first);
      if (rows > 0) group_.push_back(batch->slice(first, rows));
      rows_in_group_ += rows;
      first += rows;
      if (!completes) continue;
      run_group(hops);
      co_await hops.room();
    }
  }
  if (!group_.empty()) run_group(hops);
}

std::pair<std::size_t, bool> Executor::extent_of_group(const Batch& batch, std::size_t first) const {
  const std::size_t left = batch.rows() - first;
  if (group_size_ > 0) {
    const std::size_t lacking = static_cast<std::size_t>(group_size_) - rows_in_group_;
    return {std::min(left, lacking), lacking <= left};
  }
  if (group_size_ < 0 && !group_field_.empty()) {
    const std::size_t field = batch.schema().index_of(group_field_);
    const Value key = group_.empty() ? batch.column(field).at(first) : group_.front().column(field).at(0);
    std::size_t rows = 0;
    while (rows < left && compare(key, batch.column(field).at(first + rows)) == 0) ++rows;
    return {rows, rows < left};
  }
  const bool overdue =
      group_size_ < 0 && group_millis_ > 0 && Clock::now() - group_start_ >= std::chrono::milliseconds(group_millis_);
  return overdue && !group_.empty() ? std::pair(0UZ, true) : std::pair(left, false);
}

void Executor::run_group(Hops& hops) {
  const Batch group = Batch::concat(std::exchange(group_, {}));
  rows_in_group_ = 0;
  group_start_ = Clock::now();
  std::string log_text;
  Log log = context().log();
  if (!outcome_names_[kLogTextColumn].empty() && leads_to(hops, outcome_target_)) {
    log = log.with_sink([&](const LogLine& line) { log_text += in_kettle_layout(line); });
  }
  const Result result = run_child(group, log);
  context().tally(result.success ? "runs succeeded" : "runs failed", 1);

  if (leads_to(hops, rows_target_)) {
    for (const Batch& rows : result.rows) hops.put(rows_target_, result_rows(rows));
  }
  if (leads_to(hops, outcome_target_)) {
    const auto values = outcome_values(result, Clock::now() - group_start_, std::move(log_text),
                                       fmt::format("{}-{}-{}", getpid(), context().copy(), ++runs_));
    BatchBuilder outcome(outcome_fields());
    for (std::size_t i = 0, column = 0; i < values.size(); ++i) {
      if (!outcome_names_[i].empty()) outcome[column++].add(values[i]);
    }
    outcome.end_row();
    hops.put(outcome_target_, outcome.finish());
  }
  if (leads_to(hops, files_target_)) {
    BatchBuilder files(Schema({file_name_field_}));
    for (const ResultFile& file : result.files.list())
      files.add_row(std::array{Value::text(file.name.starts_with('/') ? file_url(file.name) : file.name)});
    hops.put(files_target_, files.finish());
  }
}

}  // namespace samovar
