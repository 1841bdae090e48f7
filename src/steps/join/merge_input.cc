#include "steps/join/merge_input.h"

namespace samovar {

Task<bool> MergeInput::fill() {
  if (!needs_batch()) co_return has_row();
  std::optional<Batch> batch = stored_();
  if (!batch && input_) batch = co_await input_->next();
  ended_ = !batch;
  if (ended_) co_return false;
  batch_ = std::move(*batch);
  keys_ = sort_keys_(batch_);
  row_ = 0;
  co_return true;
}

std::size_t MergeInput::run_length() const {
  std::size_t end = row_ + 1;
  while (end < batch_.rows() && keys_.text(end) == key()) ++end;
  return end - row_;
}

Task<std::optional<Batch>> MergeInput::take_run(std::string_view key) {
  const bool more = co_await fill();
  if (!more || this->key() != key) co_return std::nullopt;
  const Batch run = batch_.slice(row_, run_length());
  row_ += run.rows();
  co_return run;
}

}  // namespace samovar
