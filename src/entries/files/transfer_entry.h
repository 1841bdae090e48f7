#pragma once

#include <functional>
#include <vector>

#include "entries/files/file_entry.h"

namespace samovar {

/// What Copy files and Move files share: lines of source, destination and wildcard.
class TransferEntry : public FileEntry {
 protected:
  struct Transfer {
    FolderEntry source;
    Path destination;
    bool is_named;  ///< The line names this file, rather than its folder.
  };

  void declare_transfers(Declaration& o, std::vector<ListColumn> more = {});
  /// Attempts `action` on each file that the lines select. With `folders` and no wildcard, it also creates the
  /// subfolders at the destination.
  void transfer_all(const Result& result, Links links, bool folders, bool flattens,
                    const std::function<void(const Transfer&)>& action);

 private:
  bool subfolders_ = false, to_file_ = false, creates_folder_ = false;
};

}  // namespace samovar
