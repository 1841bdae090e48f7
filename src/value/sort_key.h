#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "value/batch.h"
#include "value/key_index.h"

namespace samovar {

/// The fields by which rows are sorted, grouped or matched. Each compares as its Field says: in reverse, trimmed,
/// without case or by collator. It is immutable and safe to use from several threads.
class KeyFields {
 public:
  KeyFields() = default;
  /// All the fields.
  explicit KeyFields(const Schema& schema, Equality equality = Equality::Kettle);
  KeyFields(const Schema& schema, std::vector<std::size_t> indexes, Equality equality = Equality::Kettle);
  /// A missing field is an Error.
  KeyFields(const Schema& schema, std::span<const std::string> names) : KeyFields(schema, schema.indexes_of(names)) {}

  const Schema& fields() const { return fields_; }
  const std::vector<std::size_t>& indexes() const { return indexes_; }
  std::vector<Column> columns(const Batch& batch) const;

  /// A Binary for each row, whose bytewise order is that of the rows. None is the start of another.
  Column sort_keys(const Batch& batch) const { return sort_keys(columns(batch), batch.rows()); }
  Column sort_keys(std::span<const Column> columns, std::size_t rows) const;
  /// Keys that are equal where the sort keys are.
  Keys hash_keys(const Batch& batch) const { return hash_keys(columns(batch), batch.rows()); }
  Keys hash_keys(std::vector<Column> columns, std::size_t rows) const;

 private:
  Schema fields_;
  std::vector<std::size_t> indexes_;
  Equality equality_ = Equality::Kettle;
};

/// Whether different texts can be the same key in this field.
inline bool compares_loosely(const Field& field) {
  return field.type == Type::String && (field.ignore_case || field.collator_strength >= 0 || field.trim != Trim::None);
}

/// The field without the marks that a sort puts on it.
Field with_plain_order(Field field);

/// Sort keys for an Integer column, and with `rest`, which holds sort keys, for that column and then those.
Column ordinal_sort_keys(const Column& integers, const Column* rest = nullptr);

}  // namespace samovar
