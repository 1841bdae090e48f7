#include "entries/files/file_entry.h"
#include "formats/path.h"

namespace samovar {
namespace {

class DeleteFolders : public FileEntry {
  void declare(Declaration& o) override {
    declare_list(o, {{"name", "Folder", "It need not exist. Of a link, only the link is deleted."}});
    declare_success(o, "limit_folders");
  }

  void run(Result& result) override {
    for (const Line& line : lines(result)) {
      if (!line[0].empty()) attempt([&] { remove(local_path(line[0])); });
    }
    result.lines.deleted = done();
    conclude(result);
  }

  void remove(const Path& folder) {
    const FileStatus status = files().status(folder);
    if (status.exists() && !status.is_folder()) throw Error("{} is not a folder", folder.string());
    files().remove(folder);
    count_done();
  }
};

const RegisterEntry<DeleteFolders> kType({
    .id = "DELETE_FOLDERS",
    .name = "Delete folders",
    .category = "File management",
    .help = "Deletes folders with all that they hold.",
});

}  // namespace
}  // namespace samovar
