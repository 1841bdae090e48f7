#include "steps/group/grouped_input.h"

#include <algorithm>
#include <utility>

#include <fmt/ranges.h>

#include "base/ascii.h"
#include "steps/sort/numbering.h"
#include "value/convert.h"

namespace samovar {

RepeatedGroups repeated_groups(const Variables& variables) {
  const std::string choice = ascii::lower(variables.get("SAMOVAR_REPEATED_GROUPS", "stop"));
  if (choice == "stop") return RepeatedGroups::Stop;
  if (choice == "merge") return RepeatedGroups::Merge;
  if (choice == "consecutive") return RepeatedGroups::Consecutive;
  throw Error("SAMOVAR_REPEATED_GROUPS is {}; it must be stop, merge or consecutive", shown(choice));
}

std::optional<Piece> SortedGroups::next() {
  while (ready_.empty()) {
    const std::optional<Batch> batch = sorter_->next();
    if (!batch) return cutter_.finish();
    ready_ = cutter_.add(*batch, keys_->sort_keys(*batch));
    std::ranges::reverse(ready_);
  }
  Piece piece = std::move(ready_.back());
  ready_.pop_back();
  return piece;
}

Task<std::optional<Piece>> GroupedInput::next() {
  while (ready_.empty() && !ended_) {
    if (const auto batch = co_await hops_.input().next()) {
      take(*batch);
      continue;
    }
    ended_ = true;
    stop_at(seen_.finish());
    if (auto last = cutter_.finish()) ready_.push_back(std::move(*last));
  }
  if (sorted_) {
    co_await hops_.room();
    co_return sorted_->next();
  }
  if (ready_.empty()) co_return std::nullopt;
  Piece piece = std::move(ready_.front());
  ready_.pop_front();
  co_return piece;
}

void GroupedInput::take(const Batch& batch) {
  if (!keys_) {
    keys_ = bind_(batch.schema());
    seen_fields_ = Schema({{.name = "key", .type = Type::Binary}, {.name = "position", .type = Type::Integer}})
                       .plus(keys_->fields().fields());
    if (repeats_ == RepeatedGroups::Merge) sorted_.emplace(sorter_, *keys_);
  }
  const Column sort_keys = keys_->sort_keys(batch);
  if (sorted_) return sorter_.add(batch, sort_keys);

  Rows starts;
  for (Piece& piece : cutter_.add(batch, sort_keys, &starts)) ready_.push_back(std::move(piece));
  if (repeats_ != RepeatedGroups::Stop) return;
  const Column positions = counting_column(static_cast<std::int64_t>(batch.position(0)), batch.rows());
  std::vector<Column> columns = keys_->columns(batch);
  columns.insert(columns.begin(), {sort_keys, positions});
  stop_at(seen_.add(Batch(seen_fields_, std::move(columns), batch.rows()).take(starts)));
}

void GroupedInput::stop_at(const std::optional<Batch>& repeat) const {
  constexpr std::size_t kPosition = 1, kFirstKey = 2;
  if (!repeat) return;
  std::vector<std::string> parts;
  for (std::size_t i = kFirstKey; const Field& field : keys_->fields()) {
    const Value value = repeat->column(i++).at(0);
    parts.push_back(fmt::format("{} = {}", field.name, value.is_null() ? "NULL" : shown(Printer(field).print(value))));
  }
  throw Error(
      "the group {} comes back after other rows, where Kettle would start a second group with the same key; sort the "
      "rows first, or set SAMOVAR_REPEATED_GROUPS=merge to treat them as sorted, or "
      "SAMOVAR_REPEATED_GROUPS=consecutive to do as Kettle does",
      fmt::join(parts, ", "))
      .at_row(static_cast<std::uint64_t>(repeat->column(kPosition).at(0).integer()));
}

}  // namespace samovar
