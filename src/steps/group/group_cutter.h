#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "value/batch.h"

namespace samovar {

/// Consecutive rows of one or more groups, never none. Its first group may have begun in the piece before.
struct Piece {
  Batch rows;
  Rows groups;          ///< Each row's group, counted from 0 within the piece.
  bool closes = false;  ///< Whether its last group ends here. If not, it has no other.

  std::size_t group_count() const { return groups.back() + 1; }
  Rows first_rows() const;
  Rows last_rows() const;
};

/// Cuts a stream into pieces, taking each run of equal keys as a group. It holds one batch back, to see how it ends.
class GroupCutter {
 public:
  /// The pieces of the batch before this one. With `starts`, the rows of this one that begin a group are added to it.
  std::vector<Piece> add(Batch batch, Column sort_keys, Rows* starts = nullptr);
  std::optional<Piece> finish();

 private:
  std::optional<Piece> held_;
  Column held_keys_;
};

}  // namespace samovar
