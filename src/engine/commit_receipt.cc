#include "engine/commit_receipt.h"

#include <algorithm>

#include "db/transaction.h"
#include "engine/journal.h"
#include "engine/scope.h"
#include "engine/unit_of_work.h"
#include "formats/file_stage.h"

namespace samovar {
namespace {

using Outcome = db::Transaction::Outcome;

std::vector<Connection> resolved_connections(const Scope& scope) {
  std::vector<Connection> known = scope.connections();
  for (Connection& connection : known) connection = connection.resolved(scope.variables);
  return known;
}

void remove_marker(const std::string& marker) {
  std::error_code harmless;
  if (!marker.empty()) std::filesystem::remove(marker, harmless);
}

}  // namespace

std::optional<CommitReceipt> CommitReceipt::take(UnitOfWork& work, const std::filesystem::path& marker) {
  if (!work.files().empty()) {
    work.files().create(marker);
    return CommitReceipt{.marker = marker};
  }
  if (!work.databases().wrote()) return std::nullopt;
  // A receipt with no ticket still shows that the run ended during the commit.
  return work.databases().has_cheap_tickets() ? CommitReceipt{.tickets = work.databases().tickets()} : CommitReceipt();
}

void CommitReceipt::discard(UnitOfWork& work) const {
  remove_marker(marker);
  if (!tickets.empty()) work.databases().discard_tickets();
}

std::optional<bool> CommitReceipt::committed(const Scope& scope) const {
  if (!marker.empty()) {
    settle_journals(scope);
    return std::filesystem::exists(marker);
  }
  const std::vector<Connection> known = resolved_connections(scope);
  std::vector<Outcome> outcomes;
  outcomes.reserve(tickets.size());
  for (const std::string& ticket : tickets) outcomes.push_back(db::Transaction::outcome(ticket, known));
  const auto all = [&](Outcome outcome) {
    return !outcomes.empty() && std::ranges::count(outcomes, outcome) == std::ssize(outcomes);
  };
  if (all(Outcome::Committed)) return true;
  if (all(Outcome::RolledBack)) return false;
  return std::nullopt;
}

void CommitReceipt::discard(const Scope& scope) const {
  remove_marker(marker);
  for (const std::string& ticket : tickets) db::Transaction::discard(ticket, resolved_connections(scope));
}

}  // namespace samovar
