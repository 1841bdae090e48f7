#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace samovar {

class UnitOfWork;
struct Scope;

/// Taken just before a commit and kept in a checkpoint, it tells a restart whether that commit happened.
struct CommitReceipt {
  /// Where files change, one more is staged with them, so that the commit's journal decides.
  std::string marker;
  /// Otherwise the databases' own, which spare the journal's syncs.
  std::vector<std::string> tickets;

  /// Nothing if `work` has written nothing. `marker` must not exist.
  static std::optional<CommitReceipt> take(UnitOfWork& work, const std::filesystem::path& marker);
  /// Once the checkpoint has recorded the commit itself.
  void discard(UnitOfWork& work) const;

  /// For a restart, with the scope that the work had. Nothing if that cannot be told, or only some databases committed.
  std::optional<bool> committed(const Scope& scope) const;
  void discard(const Scope& scope) const;
};

}  // namespace samovar
