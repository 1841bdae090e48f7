#include "steps/group/repeated_keys.h"

#include "steps/sort/numbering.h"
#include "steps/sort/sorter.h"

namespace samovar {

bool RepeatedKeys::keeps_order(const Column& keys) {
  for (std::size_t row = last_key_ ? 0 : 1; row < keys.size(); ++row) {
    const auto order = (row == 0 ? *last_key_ : keys.text(row - 1)) <=> keys.text(row);
    rose_ |= order <= 0;
    fell_ |= order >= 0;
  }
  last_key_ = keys.text(keys.size() - 1);
  return !(rose_ && fell_);
}

std::optional<Batch> RepeatedKeys::look_up(const Batch& rows) {
  const std::size_t known = index_.size();
  const Rows ids = index_.insert(Keys({&rows.column(0), 1}, rows.rows()));
  for (std::size_t row = 0; row < ids.size(); ++row) {
    if (ids[row] != known + row) return rows.slice(row, 1);
  }
  if (!memory_.covers(index_.memory_bytes())) {
    method_ = Method::Sort;
    index_ = {};
    memory_.release();
  }
  return std::nullopt;
}

std::optional<Batch> RepeatedKeys::add(const Batch& rows) {
  if (rows.empty()) return std::nullopt;
  set_aside(seen_, rows);

  std::size_t next = seen_.size() - 1;
  if (method_ == Method::Watch && !keeps_order(rows.column(0))) {
    method_ = Method::Hash;
    next = 0;
  }
  for (; method_ == Method::Hash && next < seen_.size(); ++next) {
    if (auto repeat = look_up(next + 1 == seen_.size() ? rows : seen_.at(next))) return repeat;
  }
  return std::nullopt;
}

std::optional<Batch> RepeatedKeys::finish() {
  if (method_ != Method::Sort) return std::nullopt;
  Sorter sorter;
  for (std::uint64_t count = 0; auto rows = seen_.pop(); count += rows->rows()) {
    rows->set_rows_before(count);
    sorter.add(with_positions(*rows), rows->column(0));
  }
  std::optional<Batch> earliest;
  const auto position = [](const Batch& rows, std::size_t row) { return rows.columns().back().at(row).integer(); };
  last_key_.reset();
  while (const auto rows = sorter.next()) {
    for (std::size_t row = 0; row < rows->rows(); ++row) {
      const std::string_view key = rows->column(0).text(row);
      if (last_key_ == key && (!earliest || position(*rows, row) < position(*earliest, 0)))
        earliest = rows->slice(row, 1);
      last_key_ = key;
    }
  }
  return earliest;
}

}  // namespace samovar
