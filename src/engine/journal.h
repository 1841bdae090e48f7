#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/file.h"

namespace samovar {

struct Scope;

/// The record of a commit that changes files, from which a later run finishes or discards the changes if this one
/// dies midway. It is locked while its writer lives. Destroying it leaves it for settle_journals().
class Journal {
 public:
  /// `plan` is the file stage's. With `tickets` of databases it is synced to disk, since their commits will be.
  Journal(const Scope& scope, const std::string& plan, const std::vector<std::string>& tickets);
  /// Records that all staged data has its temporary name, so that the databases may commit.
  void mark_prepared();
  void remove();

 private:
  std::filesystem::path path_;
  File file_;
  bool synced_;
};

/// Deals with the journals that dead runs have left, as far as the connections of `scope` can tell their outcome.
void settle_journals(const Scope& scope);

}  // namespace samovar
