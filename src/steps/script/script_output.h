#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "engine/hops.h"
#include "expr/javascript/java_values.h"

namespace samovar {

/// Assembles what a script gives into batches: incoming rows with its results and changes, and rows of its own.
/// Fields that it does not touch are passed on as columns. A call that throws leaves no row behind.
class ScriptOutput {
 public:
  /// `targets` has the outgoing field of each result.
  ScriptOutput(Schema schema, std::vector<std::size_t> targets, js::JavaValues& values, Hops& hops);

  const Schema& schema() const { return schema_; }
  std::uint64_t rows_put() const { return rows_put_; }

  /// The batch that row numbers refer to from now on. The one before must have been flushed.
  void begin(const Batch& in) { in_ = in; }
  /// Changes an incoming field of a row that is about to be put.
  void change(Row row, std::size_t field, const js::Handle& value);
  void put(Row row, const js::Call& results);
  /// A row given as an array.
  void put_new(const js::Handle& row);
  void flush();

 private:
  struct Changes {
    ColumnBuilder values;
    Rows rows;
  };
  Column changed(std::size_t field);
  template <class Get>
  void add_row(std::span<ColumnBuilder> builders, Row& added, const Get& get);

  Schema schema_;
  std::vector<std::size_t> targets_;
  js::JavaValues& values_;
  Hops& hops_;

  Batch in_;
  std::vector<ColumnBuilder> results_, new_rows_;
  std::vector<std::optional<Changes>> changes_;
  /// For each outgoing row, where its incoming fields and its results are. Part 1 is new_rows_.
  std::vector<Column::Pick> sources_, result_rows_;
  Row results_added_ = 0, new_rows_added_ = 0;
  bool adding_ = false;
  std::uint64_t rows_put_ = 0;
};

}  // namespace samovar
