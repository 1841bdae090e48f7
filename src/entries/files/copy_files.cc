#include "entries/files/transfer_entry.h"

namespace samovar {
namespace {

class CopyFiles : public TransferEntry {
  void declare(Declaration& o) override {
    declare_transfers(o, {{"source_configuration_name", "Source environment", "Spoon's label, which has no effect."},
                          {"destination_configuration_name", "Destination environment", "The same."}});
    o("copy_empty_folders", copies_folders_, "Copy empty folders", "With subfolders and no wildcard.");
    o("overwrite_files", overwrites_, "Replace existing files", "Otherwise they are passed over.");
    o("remove_source_files", removes_, "Remove source files", "Delete each file that was copied.");
    o("add_result_filesname", adds_to_result_, "Add files to result", "Hand the copies to later entries.");
  }

  void run(Result& result) override {
    transfer_all(
        result, removes_ ? Links::Leave : Links::Follow, copies_folders_, false, [&](const Transfer& transfer) {
          const Path& destination = transfer.destination;
          if (!overwrites_ && files().exists(destination)) return;
          files().create_folder(destination.parent_path());
          removes_ ? files().move(transfer.source.path, destination) : files().copy(transfer.source.path, destination);
          if (adds_to_result_) add_to(result, destination);
        });
    conclude(result);
  }

  bool copies_folders_ = false, overwrites_ = false, removes_ = false, adds_to_result_ = false;
};

const RegisterEntry<CopyFiles> kType({
    .id = "COPY_FILES",
    .name = "Copy files",
    .category = "File management",
    .help = "Copies files, or the files in folders.",
});

}  // namespace
}  // namespace samovar
