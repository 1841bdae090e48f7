#pragma once

#include <memory>
#include <string>

#include "base/buffer.h"
#include "db/database.h"

namespace samovar::db {

/// Rows, and the form in which they travel to the server.
struct Chunk {
  Batch rows;
  Buffer bytes;  ///< Empty if the rows must go as single statements.
};

/// Inserts rows into a table in bulk, with the outcome of inserting them one by one in order.
class Inserter {
 public:
  /// Batches have the fields of `schema`, one for each of `columns`. Errors are blamed on `step`.
  Inserter(Database& database, std::shared_ptr<const Table> table, TableColumns columns, Schema schema,
           std::string step);
  Inserter(Inserter&& other) noexcept;
  /// Without finish(), it is undefined which of the rows sent are in the table: the transaction must roll back.
  ~Inserter();

  /// Needs no session, so several threads may encode while another sends.
  Chunk encode(const Batch& rows) const;
  /// Returns without waiting for the server's verdict. Whoever next uses the session waits for it first, and so sees
  /// the rows or gets the Error.
  void send(Chunk chunk);
  /// Waits until all that was sent is written. More may be sent afterwards.
  void finish();

  /// encode(), send() and finish(). With `rejects`, refused rows are noted there and the others are written.
  void insert(const Batch& rows, Rejects* rejects = nullptr);
  /// The same, giving each row's generated key as an Integer column; NULL for a rejected row.
  Column insert_for_keys(const Batch& rows, Rejects* rejects = nullptr);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace samovar::db
