#pragma once

#include <cstdint>
#include <vector>

#include "steps/keyed/digest.h"
#include "steps/keyed/row_rules.h"

namespace samovar::keyed {

/// How far a step's rules and its table let rows be taken as a set.
struct RowPlan {
  RowPlan(const RowRules& rules, const Target& target, const Schema& in, bool handles_errors);

  /// How changes may be grouped into statements, from the quickest to the most careful.
  enum class Grouping : std::uint8_t {
    Merged,       ///< All changes to a key become one.
    EachKeyOnce,  ///< Each change is sent, and those to different keys go together.
    InOrder,      ///< Only neighbours of one kind go together.
  };

  std::vector<KeyCondition> key;
  std::vector<Assignment> updated, only_inserted;

  /// Whether a row's change can reach no stored rows but those of its own key.
  bool keys_are_apart = true;
  /// Whether the key still finds the same rows, with the values written, after an insert or an update.
  bool insert_is_found = true, update_is_found = true;
  Grouping grouping = Grouping::Merged;
};

}  // namespace samovar::keyed
