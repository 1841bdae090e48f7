#include "steps/join/lookup_table.h"

#include <array>
#include <utility>

#include "steps/sort/numbering.h"

namespace samovar {

LookupTable::LookupTable(KeyFields keys, Batch defaults)
    : keys_(std::move(keys)), defaults_(std::move(defaults)), coalescer_([this](const Batch& rows) { store(rows); }) {}

void LookupTable::store(const Batch& rows) {
  if (!is_in_memory()) return spilled_.spill(rows);
  const Rows ids = index_.insert(keys_.hash_keys(rows));
  places_.resize(index_.size());
  for (Row row = 0; row < ids.size(); ++row) places_[ids[row]] = {static_cast<std::uint32_t>(parts_.size()), row};
  parts_.push_back(rows);
  part_bytes_ += rows.memory_bytes();
  if (memory_.covers(part_bytes_ + index_.memory_bytes() + places_.capacity() * sizeof(Column::Pick))) return;
  for (const Batch& part : std::exchange(parts_, {})) spilled_.spill(part);
  index_ = {};
  places_ = std::vector<Column::Pick>();
  memory_.release();
}

void LookupTable::seal() {
  coalescer_.flush();
  for (std::size_t i = 0; i < defaults_.schema().size(); ++i) {
    std::vector<Column>& columns = values_.emplace_back();
    for (const Batch& part : parts_) columns.push_back(part.columns()[keys_.fields().size() + i]);
    columns.push_back(defaults_.column(i));
  }
}

std::vector<Column> LookupTable::find(std::vector<Column> keys, std::size_t rows) const {
  const Column::Pick missing{static_cast<std::uint32_t>(parts_.size()), 0};
  std::vector<Column::Pick> picks(rows, missing);
  const Rows ids = index_.empty() ? Rows() : index_.find(keys_.hash_keys(std::move(keys), rows));
  for (std::size_t row = 0; row < ids.size(); ++row) {
    if (ids[row] != kNoRow) picks[row] = places_[ids[row]];
  }
  std::vector<Column> found;
  found.reserve(values_.size());
  for (const std::vector<Column>& columns : values_) found.push_back(Column::gather(columns, picks));
  return found;
}

void LookupTable::ask(const Batch& rows, const std::vector<Column>& keys) {
  const Batch asking = with_positions(rows);
  if (!mixed_) {
    mixed_ = keys_.fields().plus(defaults_.schema().fields()).plus(asking.schema().fields());
    for (std::size_t i = 0; i < spilled_.size(); ++i) {
      const Batch part = spilled_.at(i);
      by_key_.add(part.plus(*mixed_, Batch::nulls(asking.schema(), part.rows()).columns()), keys_.sort_keys(part));
    }
  }
  std::vector<Column> columns = keys;
  for (const Field& field : defaults_.schema()) columns.push_back(Column::nulls(field.type, rows.rows()));
  columns.insert(columns.end(), asking.columns().begin(), asking.columns().end());
  by_key_.add({*mixed_, std::move(columns), rows.rows()}, keys_.sort_keys(keys, rows.rows()));
}

/// The sort is stable, so a key's answer is the last row without a position before those that ask.
void LookupTable::answer_all(const Schema& out) {
  enum Part : std::uint8_t { kThisBatch, kEarlierBatch, kDefaults };
  const std::size_t first_value = keys_.fields().size(), first_asking = first_value + defaults_.schema().size();
  Batch earlier = Batch::nulls(*mixed_, 1);
  std::optional<std::string> answered_key;
  while (const auto batch = by_key_.next()) {
    const Column keys = keys_.sort_keys(*batch);
    Column::Pick answer{kEarlierBatch, 0};
    std::vector<Column::Pick> picks;
    Rows asking;
    for (Row row = 0; row < batch->rows(); ++row) {
      if (batch->columns().back().is_null(row)) {
        answer = {kThisBatch, row};
        answered_key = keys.text(row);
      } else {
        asking.push_back(row);
        picks.push_back(answered_key == keys.text(row) ? answer : Column::Pick{kDefaults, 0});
      }
    }
    std::vector<Column> columns;
    for (std::size_t i = first_asking; i + 1 < mixed_->size(); ++i) columns.push_back(batch->columns()[i].take(asking));
    for (std::size_t i = first_value; i < first_asking; ++i) {
      const std::array parts{batch->columns()[i], earlier.columns()[i], defaults_.column(i - first_value)};
      columns.push_back(Column::gather(parts, picks));
    }
    by_position_.add({out, std::move(columns), asking.size()}, ordinal_sort_keys(batch->columns().back().take(asking)));
    if (answer.part == kThisBatch) earlier = batch->slice(answer.row, 1);
  }
  mixed_.reset();
}

std::optional<Batch> LookupTable::next_answer(const Schema& out) {
  if (mixed_) answer_all(out);
  return by_position_.next();
}

}  // namespace samovar
