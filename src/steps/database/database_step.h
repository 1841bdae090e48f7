#pragma once

#include <span>
#include <string>
#include <string_view>

#include "db/database.h"
#include "engine/step.h"

namespace samovar {

/// A step that works on one connection. It connects at the start, so that a refused login stops the run before any row
/// moves.
class DatabaseStep : public Step {
 public:
  void start() override { database(); }

 protected:
  Option& declare_connection(Declaration& o);
  db::Database& database();

  /// Sends rejected rows down the error hop under Kettle's code for the step, and gives the other rows of `out`,
  /// which has a row for each of `in`.
  static Batch without_rejected(Hops& hops, const Batch& in, const Batch& out, Rejects& rejects, std::string_view code);
  static void reject(Hops& hops, const Batch& in, Rejects& rejects, std::string_view code);
  /// Those columns, with the rows' positions.
  static Batch columns_of(const Batch& rows, std::span<const std::size_t> indexes);
  /// A field's values as Strings.
  static Column texts_of(const Batch& rows, std::string_view field);

  std::string connection_;

 private:
  db::Database* database_ = nullptr;
};

}  // namespace samovar
