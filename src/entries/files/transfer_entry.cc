#include "entries/files/transfer_entry.h"

#include "formats/path.h"

namespace samovar {
namespace {

/// Spoon puts a label such as EMPTY_SOURCE_URL-0- before the names in Copy files.
std::string without_label(const std::string& name) {
  static const Regex kLabel("^EMPTY_(SOURCE|DEST)_URL-\\d+-");
  return kLabel.replace_all(name, "");
}

}  // namespace

void TransferEntry::declare_transfers(Declaration& o, std::vector<ListColumn> more) {
  more.insert(more.begin(), {{"source_filefolder", "Source", "A file or a folder."},
                             {"destination_filefolder", "Destination", "A folder, unless set to be a file."},
                             {"wildcard", "Wildcard", "A regular expression for the names to take from a folder."}});
  declare_list(o, std::move(more));
  o("include_subfolders", subfolders_, "Include subfolders", "Take the files in folders inside the source too.");
  o("destination_is_a_file", to_file_, "Destination is a file", "It is the file's new name.");
  o("create_destination_folder", creates_folder_, "Create destination folder", "Otherwise it must exist.");
}

void TransferEntry::transfer_all(const Result& result, Links links, bool folders, bool flattens,
                                 const std::function<void(const Transfer&)>& action) {
  for (const Line& line : lines(result)) {
    const std::string from = without_label(line[0]), to = without_label(line[1]);
    if (from.empty() || to.empty()) continue;
    std::vector<Transfer> transfers;
    attempt([&] {
      const Path source = local_path(from), destination = local_path(to);
      const FileStatus status = files().status(source);
      if (!status.exists()) throw Error("there is no file or folder {}", source.string());
      require_folder(to_file_ ? destination.parent_path() : destination, creates_folder_);
      if (!status.is_folder()) {
        return transfers.push_back({{source, status}, to_file_ ? destination : destination / source.filename(), true});
      }
      if (to_file_) throw Error("{} is a folder, but the destination is set to be a file", source.string());
      const Wildcard wildcard(line[2]);
      for (const FolderEntry& entry : contents(source, subfolders_, links)) {
        const bool is_wanted = entry.status.is_folder() ? folders && subfolders_ && !flattens && line[2].empty()
                                                        : entry.status.is_file() && wildcard.matches_file(entry.path);
        const Path name = flattens ? entry.path.filename() : entry.path.lexically_relative(source);
        if (is_wanted) transfers.push_back({entry, destination / name, false});
      }
    });
    for (const Transfer& transfer : transfers) {
      attempt(
          [&] { transfer.source.status.is_folder() ? files().create_folder(transfer.destination) : action(transfer); });
    }
  }
}

}  // namespace samovar
