#include "steps/keyed/round.h"

#include <algorithm>
#include <utility>

namespace samovar::keyed {
namespace {

constexpr std::size_t kBatchesPerRound = 32;
constexpr std::size_t kLargestRound = std::size_t{96} << 20;
constexpr std::size_t kLargestGrownRound = std::size_t{4} << 30;
constexpr std::size_t kRoundsPerMemoryLimit = 4;
/// What deciding a row takes, beside the row.
constexpr std::size_t kWorkingBytesPerRow = 128;

}  // namespace

void RoundSize::add(const Batch& batch, std::size_t other_bytes) {
  rows_ += batch.rows();
  const std::size_t bytes = batch.memory_bytes() + other_bytes + batch.rows() * kWorkingBytesPerRow;
  is_short_of_memory_ = !memory_.try_grow(bytes);
  if (is_short_of_memory_) memory_.grow(bytes);
}

bool RoundSize::is_full() const {
  return rows_ >= factor_ * kBatchesPerRound * batch_rows() || (is_short_of_memory_ && rows_ >= batch_rows()) ||
         memory_.bytes() >= factor_ * std::min(kLargestRound, memory_limit() / kRoundsPerMemoryLimit);
}

bool RoundSize::can_double() const {
  return !is_short_of_memory_ && 2 * memory_.bytes() <= std::min(kLargestGrownRound, memory_limit());
}

Screened::Screened(Batch batch, const FieldUse& needed, bool handles_errors) : all_(std::move(batch)), rows_(all_) {
  for (std::size_t field = 0; field < all_.schema().size(); ++field) {
    const Column& column = all_.columns()[field];
    const std::string& name = all_.schema()[field].name;
    if (column.first_unreadable() == kNoRow || !needed.includes(name)) continue;
    for (Row row = column.first_unreadable(); row < all_.rows(); ++row) {
      if (!column.is_unreadable(row)) continue;
      unreadable_.add(row, Error(std::string(column.notes()->text(row))).in_field(name));
    }
  }
  if (!handles_errors) unreadable_.raise(all_);
  if (!unreadable_.empty()) rows_ = all_.take(unreadable_.others(all_.rows()));
}

void Screened::reject(Hops& hops, const Rejects& rejects) const {
  if (unreadable_.empty()) return hops.reject(all_, rejects);
  Rejects both = unreadable_;
  const Rows readable = unreadable_.others(all_.rows());
  for (const auto& [row, error] : rejects) both.add(readable[row], error);
  hops.reject(all_, both);
}

Round::Round(std::vector<Batch> parts, Batch derived)
    : parts_(std::move(parts)), starts_{0}, derived_(std::move(derived)) {
  for (const Batch& part : parts_) starts_.push_back(starts_.back() + static_cast<Row>(part.rows()));
}

Column::Pick Round::locate(Row row) const {
  const auto part = static_cast<std::uint32_t>(std::ranges::upper_bound(starts_, row) - starts_.begin() - 1);
  return {.part = part, .row = row - starts_[part]};
}

Round Round::slice(Row first, Row rows) const {
  std::vector<Batch> parts;
  for (Row row = first; row < first + rows;) {
    const auto [part, offset] = locate(row);
    const Row size = std::min(first + rows, starts_[part + 1]) - row;
    parts.push_back(parts_[part].slice(offset, size));
    row += size;
  }
  return {std::move(parts), derived_.slice(first, rows)};
}

Batch Round::take(std::span<const std::size_t> fields, std::span<const Row> rows) const {
  std::vector<Column::Pick> picks(rows.size());
  std::ranges::transform(rows, picks.begin(), [this](Row row) { return locate(row); });
  std::vector<Column> columns, pieces(parts_.size());
  for (const std::size_t field : fields) {
    std::ranges::transform(parts_, pieces.begin(), [&](const Batch& part) { return part.column(field); });
    columns.push_back(Column::gather(pieces, picks));
  }
  return {parts_.front().schema().select(fields), std::move(columns), rows.size()};
}

std::uint64_t Round::position(Row row) const {
  const auto [part, offset] = locate(row);
  return parts_[part].position(offset);
}

}  // namespace samovar::keyed
