#include "steps/script/script_output.h"

#include <algorithm>
#include <array>
#include <utility>

namespace samovar {
namespace {

Column picked(const Column& usual, const Column& new_rows, std::span<const Column::Pick> picks) {
  // Picks of the usual rows ascend, so as many as there are rows must be all of them.
  if (new_rows.size() == 0 && picks.size() == usual.size()) return usual;
  return Column::gather(std::array{usual, new_rows}, picks);
}

}  // namespace

ScriptOutput::ScriptOutput(Schema schema, std::vector<std::size_t> targets, js::JavaValues& values, Hops& hops)
    : schema_(std::move(schema)), targets_(std::move(targets)), values_(values), hops_(hops), changes_(schema_.size()) {
  for (const std::size_t target : targets_) results_.emplace_back(schema_[target].type);
  for (const Field& field : schema_) new_rows_.emplace_back(field.type);
}

template <class Get>
void ScriptOutput::add_row(std::span<ColumnBuilder> builders, Row& added, const Get& get) {
  // Converting a value can run script code, which could call putRow.
  if (std::exchange(adding_, true)) throw js::Uncatchable("putRow() was called while a row was being put");
  std::size_t i = 0;
  ++added;
  try {
    for (; i < builders.size(); ++i) values_.add(get(i), builders[i]);
  } catch (const js::Uncatchable&) {
    throw;
  } catch (const Error& error) {
    const std::string& name = schema_[builders.data() == results_.data() ? targets_[i] : i].name;
    for (; i < builders.size(); ++i) builders[i].add_null();
    adding_ = false;
    throw Error("for the field {}, {}", shown(name), error.message());
  }
  adding_ = false;
  ++rows_put_;
}

void ScriptOutput::put(Row row, const js::Call& results) {
  add_row(results_, results_added_, [&](std::size_t i) { return results[static_cast<int>(i)]; });
  sources_.push_back({0, row});
  result_rows_.push_back({0, results_added_ - 1});
}

void ScriptOutput::put_new(const js::Handle& row) {
  const std::size_t given = row.size();
  add_row(new_rows_, new_rows_added_, [&](std::size_t i) {
    const js::Handle value = i < given ? row.at(i) : js::Handle();
    return value.is_undefined() ? js::Handle::null() : value;
  });
  sources_.push_back({1, new_rows_added_ - 1});
  result_rows_.push_back(sources_.back());
  if (new_rows_added_ >= batch_rows()) flush();
}

void ScriptOutput::change(Row row, std::size_t field, const js::Handle& value) {
  if (std::ranges::contains(targets_, field)) return;
  std::optional<Changes>& changes = changes_.at(field);
  if (!changes) changes.emplace(ColumnBuilder(schema_[field].type));
  values_.add(value, changes->values);
  changes->rows.push_back(row);
}

Column ScriptOutput::changed(std::size_t field) {
  auto changes = std::exchange(changes_[field], std::nullopt);
  if (!changes) return in_.columns()[field];
  std::vector<Column::Pick> picks(in_.rows());
  for (Row row = 0; row < picks.size(); ++row) picks[row] = {0, row};
  for (Row i = 0; i < changes->rows.size(); ++i) picks[changes->rows[i]] = {1, i};
  return Column::gather(std::array{in_.columns()[field], changes->values.finish()}, picks);
}

void ScriptOutput::flush() {
  std::vector<Column> results, columns;
  for (ColumnBuilder& result : results_) results.push_back(result.finish());
  for (std::size_t field = 0; field < schema_.size(); ++field) {
    const Column new_rows = new_rows_[field].finish();
    const auto found = std::ranges::find_last(targets_, field);
    columns.push_back(found ? picked(results[found.begin() - targets_.begin()], new_rows, result_rows_)
                            : picked(changed(field), new_rows, sources_));
  }
  hops_.put(Batch(schema_, std::move(columns), sources_.size()));
  sources_.clear();
  result_rows_.clear();
  results_added_ = new_rows_added_ = 0;
}

}  // namespace samovar
