#include "steps/database/query_join.h"

#include <algorithm>

namespace samovar {

QueryJoin::QueryJoin(Hops& hops, const Batch& in, bool outer, const Rejects& rejects,
                     std::function<const Schema&()> found)
    : hops_(hops), in_(in), outer_(outer), rejects_(rejects), found_(std::move(found)) {}

void QueryJoin::add(const db::Matches& matches) {
  for (const Row row : matches.parameter_rows) {
    pad_up_to(row);
    next_ = row + 1;
    left_.push_back(row);
    right_.push_back(part_rows_++);
  }
  parts_.push_back(matches.rows);
  if (left_.size() >= batch_rows()) flush();
}

void QueryJoin::finish() {
  pad_up_to(static_cast<Row>(in_.rows()));
  flush();
}

void QueryJoin::pad_up_to(Row end) {
  for (; outer_ && next_ < end; ++next_) {
    if (rejects_.contains(next_)) continue;
    left_.push_back(next_);
    right_.push_back(kNoRow);
  }
}

void QueryJoin::flush() {
  if (left_.empty()) return;
  const Batch found = parts_.empty() ? Batch::nulls(found_(), right_.size()) : Batch::concat(parts_).take(right_);
  hops_.put(in_.take(left_).plus(in_.schema().plus(found_().fields()), found.columns()));
  left_.clear();
  right_.clear();
  parts_.clear();
  part_rows_ = 0;
}

}  // namespace samovar
