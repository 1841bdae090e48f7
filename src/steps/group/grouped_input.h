#pragma once

#include <deque>
#include <functional>
#include <optional>

#include "engine/hops.h"
#include "engine/task.h"
#include "model/variables.h"
#include "steps/group/group_cutter.h"
#include "steps/group/repeated_keys.h"
#include "steps/sort/sorter.h"
#include "value/sort_key.h"

namespace samovar {

/// What it means when a key comes back after its group has closed.
enum class RepeatedGroups : std::uint8_t {
  Stop,
  Merge,        ///< It is the same group: the rows are sorted first.
  Consecutive,  ///< It is another group, as in Kettle.
};
/// The choice in SAMOVAR_REPEATED_GROUPS.
RepeatedGroups repeated_groups(const Variables& variables);

/// The rows that a Sorter gives, in groups.
class SortedGroups {
 public:
  SortedGroups(Sorter& sorter, const KeyFields& keys) : sorter_(&sorter), keys_(&keys) {}
  std::optional<Piece> next();

 private:
  Sorter* sorter_;
  const KeyFields* keys_;
  GroupCutter cutter_;
  std::vector<Piece> ready_;
};

/// A step's input, in groups of consecutive rows.
class GroupedInput {
 public:
  /// `bind` is called when the first row comes.
  GroupedInput(Hops& hops, RepeatedGroups repeats, std::function<KeyFields(const Schema&)> bind)
      : hops_(hops), repeats_(repeats), bind_(std::move(bind)) {}

  /// Nothing at the end. A piece's rows have their positions in the input, unless they had to be sorted.
  Task<std::optional<Piece>> next();

 private:
  void take(const Batch& batch);
  void stop_at(const std::optional<Batch>& repeat) const;

  Hops& hops_;
  RepeatedGroups repeats_;
  std::function<KeyFields(const Schema&)> bind_;
  std::optional<KeyFields> keys_;
  GroupCutter cutter_;
  std::deque<Piece> ready_;
  bool ended_ = false;

  RepeatedKeys seen_;
  Schema seen_fields_;
  Sorter sorter_;
  std::optional<SortedGroups> sorted_;
};

}  // namespace samovar
