#include "value/spool.h"

#include <utility>

namespace samovar {

void Spool::push(Batch batch) {
  if (entries_.empty()) {
    memory_.grow(batch.memory_bytes());
  } else if (!memory_.try_grow(batch.memory_bytes())) {
    return spill(batch);
  }
  rows_ += batch.rows();
  entries_.emplace_back(std::move(batch));
}

void Spool::spill(const Batch& batch) {
  if (!file_) file_ = File::temporary();
  Buffer bytes;
  bytes.room(batch.memory_bytes());
  for (const Column& column : batch.columns()) column.encode(bytes);
  file_.write(bytes.view());
  entries_.emplace_back(Spilled{batch.schema(), batch.rows(), batch.position(0) - 1, file_bytes_, bytes.size()});
  file_bytes_ += bytes.size();
  rows_ += batch.rows();
}

Batch Spool::at(std::size_t index) const {
  if (const auto* held = std::get_if<Batch>(&entries_.at(index))) return *held;
  const auto& spilled = std::get<Spilled>(entries_[index]);
  Buffer bytes;
  const std::size_t count = file_.read_at(spilled.offset, {bytes.extend(spilled.bytes), spilled.bytes});
  SAMOVAR_ASSERT(count == spilled.bytes);
  std::string_view unread = bytes.view();
  std::vector<Column> columns(spilled.schema.size());
  for (Column& column : columns) column = Column::decode(unread);
  Batch batch(spilled.schema, std::move(columns), spilled.rows);
  batch.set_rows_before(spilled.rows_before);
  return batch;
}

std::optional<Batch> Spool::pop() {
  if (entries_.empty()) return std::nullopt;
  auto* held = std::get_if<Batch>(&entries_.front());
  if (held != nullptr) memory_.shrink(held->memory_bytes());
  Batch batch = held != nullptr ? std::move(*held) : at(0);
  entries_.pop_front();
  rows_ -= batch.rows();
  if (entries_.empty() && file_) {
    file_ = File();
    file_bytes_ = 0;
  }
  return batch;
}

}  // namespace samovar
