#include "db/transaction.h"

#include "base/error.h"

namespace samovar::db {

struct Transaction::State {
  CommitMode mode;
};

Transaction::Transaction(Log, CommitMode mode) : state_(std::make_unique<State>(mode)) {}
Transaction::Transaction(Log log, Transaction& parent) : Transaction(std::move(log), parent.mode()) {}
Transaction::~Transaction() = default;
CommitMode Transaction::mode() const { return state_->mode; }
Database& Transaction::database(const Connection& connection) {
  throw Error("Connection {} is of type {}, which Samovar does not support.", shown(connection.name), connection.type);
}
bool Transaction::wrote() const { return false; }
void Transaction::commit() {}
void Transaction::rollback() noexcept {}
void Transaction::cancel() noexcept {}
std::vector<std::string> Transaction::tickets() { return {}; }
void Transaction::discard_tickets() noexcept {}
Transaction::Outcome Transaction::outcome(std::string_view, std::span<const Connection>) { return Outcome::Unknown; }
void Transaction::discard(std::string_view, std::span<const Connection>) {}

}  // namespace samovar::db
