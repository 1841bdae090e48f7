#include "steps/keyed/row_plan.h"

#include <algorithm>

namespace samovar::keyed {
namespace {

bool contains(std::span<const Assignment> assignments, const db::TableColumn* column) {
  return std::ranges::contains(assignments, column, &Assignment::column);
}

/// Whether rows with different keys can clash in a unique index, so that their order decides which is refused.
bool can_clash(const Target& target, const RowPlan& plan) {
  return std::ranges::any_of(target.table->indexes, [&](const db::Index& index) {
    const auto is_indexed = [&](const KeyCondition& key) {
      return std::ranges::contains(index.columns, target.position_of(target.column(key.column)));
    };
    const auto is_updated = [&](std::size_t column) { return contains(plan.updated, &target.table->columns[column]); };
    const auto is_inserted = [&](std::size_t column) {
      return contains(plan.only_inserted, &target.table->columns[column]);
    };
    return index.unique && !std::ranges::all_of(plan.key, is_indexed) &&
           (std::ranges::any_of(index.columns, is_updated) || std::ranges::any_of(index.columns, is_inserted));
  });
}

}  // namespace

RowPlan::RowPlan(const RowRules& rules, const Target& target, const Schema& in, bool handles_errors) : key(rules.key) {
  for (const ColumnValue& value : rules.values) {
    const bool is_updated = value.is_updated && rules.action != Action::InsertIfMissing;
    (is_updated ? updated : only_inserted).push_back({in.index_of(value.source()), &target.column(value.column)});
  }

  for (KeyCondition& condition : key) {
    const db::TableColumn* column = &target.column(condition.column);
    if (!needs_field(condition.comparator)) {
      insert_is_found = false;
      if (contains(updated, column)) update_is_found = false;
      continue;
    }
    const auto is_key_itself = [&](const Assignment& value) {
      return value.column == column && value.field == in.index_of(condition.field);
    };
    const bool is_kept = std::ranges::any_of(updated, is_key_itself);
    condition.is_inserted = rules.may_insert() && (is_kept || std::ranges::any_of(only_inserted, is_key_itself));
    if (!is_equality(condition.comparator) || (contains(updated, column) && !is_kept) ||
        (rules.may_insert() && !condition.is_inserted)) {
      keys_are_apart = false;
    }
  }

  if (target.watches_changes()) insert_is_found = update_is_found = false;
  if (!keys_are_apart || target.watches_changes() || (handles_errors && can_clash(target, *this))) {
    grouping = Grouping::InOrder;
  } else if (handles_errors || rules.actions || !update_is_found) {
    grouping = Grouping::EachKeyOnce;
  }
}

}  // namespace samovar::keyed
