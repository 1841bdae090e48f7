#include "steps/join/pairing.h"

namespace samovar {

Batch Pairing::joined(const Schema& schema) const {
  return left.take(left_rows).plus(schema, right.take(right_rows).columns());
}

std::optional<Pairing> CrossProduct::next() {
  if (left_row_ == left_.rows() || right_->empty()) return std::nullopt;
  if (right_row_ == 0) part_ = right_->at(part_index_);
  Pairing pairs{left_, part_};
  while (pairs.size() < batch_rows() && left_row_ < left_.rows()) {
    pairs.add(left_row_, right_row_);
    if (++right_row_ < part_.rows()) continue;
    right_row_ = 0;
    part_index_ = (part_index_ + 1) % right_->size();
    if (part_index_ == 0) ++left_row_;
    if (right_->size() > 1) break;
  }
  return pairs;
}

}  // namespace samovar
