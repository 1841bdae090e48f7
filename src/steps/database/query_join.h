#pragma once

#include <functional>
#include <vector>

#include "db/database.h"
#include "engine/hops.h"

namespace samovar {

/// Joins the rows of one batch to those that a query gave for each, and puts the result.
class QueryJoin {
 public:
  /// With `outer`, a row that found nothing and is not in `rejects` goes on with NULLs. `found` gives the query's
  /// fields.
  QueryJoin(Hops& hops, const Batch& in, bool outer, const Rejects& rejects, std::function<const Schema&()> found);

  /// Matches come in the order of the batch's rows.
  void add(const db::Matches& matches);
  void finish();

 private:
  void pad_up_to(Row end);
  void flush();

  Hops& hops_;
  const Batch& in_;
  const bool outer_;
  const Rejects& rejects_;
  const std::function<const Schema&()> found_;
  Row next_ = 0;  ///< The first row that may yet need padding.
  Rows left_, right_;
  std::vector<Batch> parts_;  ///< What `right_` counts in, end to end.
  Row part_rows_ = 0;
};

}  // namespace samovar
