#include "steps/group/group_cutter.h"

#include <algorithm>
#include <utility>

namespace samovar {

Rows Piece::first_rows() const {
  Rows firsts(group_count());
  for (Row row = static_cast<Row>(groups.size()); row-- > 0;) firsts[groups[row]] = row;
  return firsts;
}

Rows Piece::last_rows() const {
  Rows lasts(group_count());
  for (Row row = 0; row < groups.size(); ++row) lasts[groups[row]] = row;
  return lasts;
}

std::vector<Piece> GroupCutter::add(Batch batch, Column sort_keys, Rows* starts) {
  const bool continues = held_ && held_keys_.text(held_keys_.size() - 1) == sort_keys.text(0);
  std::vector<Piece> pieces;
  if (continues) {
    Rows& groups = held_->groups;
    const auto open = static_cast<std::size_t>(std::ranges::lower_bound(groups, groups.back()) - groups.begin());
    Piece last{held_->rows.slice(open, groups.size() - open), Rows(groups.size() - open), false};
    groups.resize(open);
    if (open > 0) pieces.push_back({held_->rows.slice(0, open), std::move(groups), true});
    pieces.push_back(std::move(last));
  } else if (held_) {
    pieces.push_back(std::move(*held_));
  }

  Rows groups(batch.rows());
  if (starts != nullptr && !continues) starts->push_back(0);
  for (Row row = 1, group = 0; row < groups.size(); ++row) {
    if (sort_keys.text(row) != sort_keys.text(row - 1)) {
      ++group;
      if (starts != nullptr) starts->push_back(row);
    }
    groups[row] = group;
  }
  held_ = Piece{std::move(batch), std::move(groups), true};
  held_keys_ = std::move(sort_keys);
  return pieces;
}

std::optional<Piece> GroupCutter::finish() { return std::exchange(held_, std::nullopt); }

}  // namespace samovar
