#include <algorithm>
#include <limits>

#include "db/database.h"
#include "db/session.h"
#include "value/spool.h"

namespace samovar::db {

struct Cursor::State final : Transfer {
  State(Database& database, std::unique_ptr<Reader> opened, std::uint64_t limit)
      : database(database),
        schema(opened->schema()),
        reader(std::move(opened)),
        wanted(limit == 0 ? std::numeric_limits<std::uint64_t>::max() : limit) {}

  /// With the session held.
  std::optional<Batch> read() {
    std::optional<Batch> batch;
    try {
      batch = reader->next();
    } catch (...) {
      drop();
      throw;
    }
    if (!batch) {
      database.session().end_transfer();
      reader.reset();
      attached = false;
      return std::nullopt;
    }
    if (batch->rows() > wanted) batch = batch->slice(0, wanted);
    wanted -= batch->rows();
    return batch;
  }

  void complete() noexcept override {
    try {
      while (reader && wanted > 0) {
        if (std::optional<Batch> batch = reader->next()) {
          spool.push(batch->slice(0, std::min<std::uint64_t>(batch->rows(), wanted)));
          wanted -= std::min<std::uint64_t>(batch->rows(), wanted);
        } else {
          reader.reset();
        }
      }
    } catch (...) {
      failure = std::current_exception();
    }
    drop();
  }

  void drop() noexcept override {
    database.session().abandon(std::move(reader));
    attached = false;
  }

  Database& database;
  const Schema schema;
  std::unique_ptr<Reader> reader;
  std::uint64_t wanted;
  /// Once false, no other thread touches this.
  std::atomic<bool> attached = true;
  Spool spool;
  std::exception_ptr failure;
};

Cursor::Cursor(Database& database, std::unique_ptr<Reader> reader, std::uint64_t limit)
    : state_(std::make_unique<State>(database, std::move(reader), limit)) {
  database.session().start_transfer(*state_);
}

Cursor::Cursor(Cursor&& other) noexcept = default;

Cursor::~Cursor() {
  if (!state_ || !state_->attached) return;
  state_->database.session().locked([&] {
    if (state_->attached) state_->drop();
  });
}

const Schema& Cursor::schema() const { return state_->schema; }

std::optional<Batch> Cursor::next() {
  if (state_->attached) {
    const Database::Hold hold(state_->database, state_.get());
    if (state_->attached && state_->wanted > 0) return state_->read();
    // A server that has heeded the limit is at its end, which spares hanging up on it.
    if (state_->attached && state_->read()) state_->drop();
  }
  if (state_->failure) std::rethrow_exception(state_->failure);
  return state_->spool.pop();
}

Batch Cursor::rest() {
  std::vector<Batch> parts;
  while (std::optional<Batch> batch = next()) parts.push_back(std::move(*batch));
  return parts.empty() ? Batch::nulls(schema(), 0) : Batch::concat(parts);
}

}  // namespace samovar::db
