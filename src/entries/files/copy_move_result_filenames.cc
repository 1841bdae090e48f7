#include "entries/files/file_entry.h"
#include "formats/path.h"

namespace samovar {
namespace {

class ProcessResultFilenames : public FileEntry {
  enum class Action : std::uint8_t { Copy, Move, Delete };

  void declare(Declaration& o) override {
    o.choice("action", action_, {{"copy", Action::Copy}, {"move", Action::Move}, {"delete", Action::Delete}}, "Action",
             "What to do with each file.");
    o("destination_folder", folder_, "Destination folder", "Where the files go.").names(Role::Path);
    o("CreateDestinationFolder", creates_folder_, "Create destination folder", "Otherwise it must exist.");
    o("OverwriteFile", overwrites_, "Replace existing file", "Otherwise the file is passed over.");
    o("RemovedSourceFilename", forgets_source_, "Remove source file name", "Take it off the result's list.");
    o("AddDestinationFilename", adds_to_result_, "Add destination file name", "Put it on the result's list.");
    dated_.declare(o, DatedName::kMoveTags);
    o("specify_wildcard", has_wildcard_, "Limit action to", "Take only the names that the wildcards select.");
    o("wildcard", wildcard_, "Wildcard", "A regular expression for the names to take.").variables();
    o("wildcardexclude", exclusion_, "Exclude wildcard", "A regular expression for the names to leave.").variables();
    o.ignore("foldername", "Kettle saves it and never uses it.");
    declare_success(o, "nr_errors_less_than");
  }

  void run(Result& result) override {
    if (action_ != Action::Delete) require_folder(local_path(folder_), creates_folder_);
    const Wildcard wildcard(has_wildcard_ ? wildcard_ : "", has_wildcard_ ? exclusion_ : "");
    std::vector<Path> added;
    result.files.erase_if([&](const ResultFile& file) {
      bool forgotten = false;
      attempt([&] {
        const Path source = local_path(file.name);
        if (!files().exists(source)) throw Error("there is no file {}", source.string());
        forgotten = wildcard.matches_file(source) && process(source, added);
      });
      return forgotten;
    });
    for (const Path& file : added) add_to(result, file);
    result.lines.written = done();
    conclude(result);
  }

  /// Gives whether the source leaves the result's list.
  bool process(const Path& source, std::vector<Path>& added) {
    if (action_ == Action::Delete) {
      if (files().status(source).is_folder() && !files().list(source).empty()) {
        throw Error("{} is a folder that is not empty; use Delete folders", source.string());
      }
      files().remove(source);
      count_done();
      return true;
    }
    const Path destination = dated_(local_path(folder_) / source.filename());
    if (!overwrites_ && files().exists(destination)) return false;
    action_ == Action::Copy ? files().copy(source, destination) : files().move(source, destination);
    if (adds_to_result_) added.push_back(destination);
    count_done();
    return forgets_source_;
  }

  Action action_ = Action::Copy;
  std::string folder_, wildcard_, exclusion_;
  bool creates_folder_ = false, overwrites_ = false, forgets_source_ = false, adds_to_result_ = false,
       has_wildcard_ = false;
  DatedName dated_;
};

const RegisterEntry<ProcessResultFilenames> kType({
    .id = "COPY_MOVE_RESULT_FILENAMES",
    .name = "Process result filenames",
    .category = "File management",
    .help = "Copies, moves or deletes the result's files.",
});

}  // namespace
}  // namespace samovar
