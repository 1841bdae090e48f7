#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "steps/keyed/stored_rows.h"

namespace samovar::keyed {

/// A lookup step, bound to its table and its incoming fields. Several threads use it at once.
class Finder {
 public:
  virtual ~Finder() = default;

  virtual StoredRows& stored_rows() const = 0;
  /// See TableKey::values().
  virtual Batch key_values(const Batch& in, Rejects& rejects) const = 0;
  /// The rows that go on, which leaves out the rejected ones.
  virtual Batch output(const Batch& in, const Found& found, Rejects& rejects) const = 0;
};

struct FindOptions {
  FieldUse fields;              ///< Those that the finder reads.
  std::string_view error_code;  ///< For rejected rows that have none.
  /// Called when the first row comes.
  std::function<std::shared_ptr<const Finder>(const Schema& in)> bind;
};

/// The whole run of a lookup step. While there is a snapshot, batches are joined to it in parallel as they come.
/// Otherwise they are held, until a scan pays or they make a round for the server.
Task<> find_in_rounds(Hops& hops, FindOptions options);

}  // namespace samovar::keyed
