#include "steps/keyed/stored_versions.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace samovar::keyed {
namespace {

/// Versions are read in the input's order, not the table's, so all that is kept of one lies together.
struct VersionRecord {
  std::int64_t key, number, from, to;
  Attributes attributes;
};

enum SelectedColumn : std::uint8_t { kKey, kNumber, kFrom, kTo, kAttributes };

Column records_of(const Batch& rows, const AttributeDigesters& digesters, const Column& from, const Column& to) {
  Rows failed;
  const Column keys = convert_plainly(rows.column(kKey), Type::Integer, failed);
  const Column numbers = convert_plainly(rows.column(kNumber), Type::Integer, failed);
  if (!failed.empty()) throw Error("the technical key and version columns must hold whole numbers");
  std::vector<Column> digests;
  std::size_t first = kAttributes;
  for (const Digester& digester : digesters) {
    digests.push_back(digester.of_columns(rows, std::exchange(first, first + digester.size())));
  }

  ColumnBuilder records(Type::Binary, rows.rows(), rows.rows() * sizeof(VersionRecord));
  for (Row row = 0; row < rows.rows(); ++row) {
    const auto date = [&](const Column& dates) {
      return dates.is_null(row) ? kNoStart : dates.values<std::int64_t>()[row];
    };
    records.text_buffer().append_raw(VersionRecord{.key = keys.values<std::int64_t>()[row],
                                                   .number = numbers.values<std::int64_t>()[row],
                                                   .from = date(from),
                                                   .to = date(to),
                                                   .attributes = attributes_at(digests, row)});
    records.end_text();
  }
  return records.finish();
}

}  // namespace

RowQuery stored_versions_query(const Target& target, TableKey key, const DimensionColumns& columns,
                               const AttributeDigesters& digesters) {
  std::vector<std::string> select = {columns.key.sql_name, columns.number.sql_name, columns.from.sql_name,
                                     columns.to.sql_name};
  for (const Digester& digester : digesters) std::ranges::copy(digester.sql(), std::back_inserter(select));
  const Schema kept({{.type = Type::Binary}});
  const auto reduce = [kept, digesters, &from = columns.from, &to = columns.to](const Batch& rows) {
    const Column starts = stored_dates(rows.column(kFrom), from), ends = stored_dates(rows.column(kTo), to);
    return Batch(kept, {records_of(rows, digesters, starts, ends)}, rows.rows());
  };
  return {.target = target, .key = std::move(key), .select = std::move(select), .reduce = reduce, .kept = kept};
}

StoredVersions::StoredVersions(const Batch& stored, std::int64_t first_new_key)
    : records_(stored.column(0).all_bytes().data()), first_new_key_(first_new_key) {}

void StoredVersions::prefetch(Span span) const {
  constexpr std::size_t kCacheLine = 64, kLines = 3;
  if (span.empty()) return;
  const char* const first = records_ + span.first * sizeof(VersionRecord);
  const std::size_t last = span.size() * sizeof(VersionRecord) - 1;
  for (std::size_t line = 0; line < kLines; ++line) __builtin_prefetch(first + std::min(line * kCacheLine, last));
}

void StoredVersions::read(Span span, History& history) const {
  history.clear();
  for (Row row = span.first; row < span.end; ++row) {
    VersionRecord record{};
    std::memcpy(static_cast<void*>(&record), records_ + row * sizeof record, sizeof record);
    // With no end it is no version, but a row such as the one for unknown members.
    if (record.to == kNoStart) continue;
    history.versions().push_back({.key = record.key,
                                  .number = record.number,
                                  .from = record.from,
                                  .to = record.to,
                                  .attributes = record.attributes,
                                  .is_from_earlier_run = record.key < first_new_key_});
  }
  history.sort();
}

}  // namespace samovar::keyed
