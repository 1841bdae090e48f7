#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <vector>

#include "steps/keyed/stored_form.h"
#include "steps/keyed/target.h"

namespace samovar::keyed {

/// 128 bits that stand for some of a row's values. Stored rows are kept as digests, so a table of any width takes a
/// few dozen bytes a row.
struct Digest {
  std::uint64_t low = 0, high = 0;

  /// The digest of values that their columns would refuse, or whose stored form cannot be told.
  bool is_unfit() const { return low == 0 && high == 0; }
  bool matches(const Digest& other) const { return low == other.low && high == other.high && !is_unfit(); }

  static Digest at(const Column& digests, Row row) {
    Digest digest;
    std::memcpy(static_cast<void*>(&digest), digests.text(row).data(), sizeof digest);
    return digest;
  }
};

/// A field and the table column that it is written to.
struct Assignment {
  std::size_t field;
  const db::TableColumn* column;
};

std::vector<std::size_t> fields_in(std::span<const Assignment> assignments);
db::TableColumns columns_in(std::span<const Assignment> assignments);

/// Makes Binary columns of digests, which match if writing the fields would leave the columns as they are.
class Digester {
 public:
  Digester(const Target& target, const Schema& in, std::span<const Assignment> assignments);

  /// The expressions whose results of_columns() takes.
  std::vector<std::string> sql() const;
  std::size_t size() const { return forms_.size(); }

  Column of_fields(const Batch& in) const;
  /// `stored` has the results of sql() from column `first` on.
  Column of_columns(const Batch& stored, std::size_t first) const;

 private:
  std::vector<std::size_t> fields_;
  std::vector<StoredForm> forms_;
};

}  // namespace samovar::keyed
