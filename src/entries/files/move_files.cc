#include "entries/files/transfer_entry.h"
#include "formats/path.h"

namespace samovar {
namespace {

class MoveFiles : public TransferEntry {
  enum class Clash : std::uint8_t { Nothing, Overwrite, UniqueName, DeleteSource, MoveAside, Fail };

  void declare(Declaration& o) override {
    declare_transfers(o);
    o("move_empty_folders", moves_folders_, "Move empty folders",
      "Create them at the destination. The source's folders stay.");
    o("DoNotKeepFolderStructure", flattens_, "Do not keep folder structure",
      "Put all files straight in the destination.");
    o("simulate", simulates_, "Simulate", "Move and delete no file.");
    o("add_result_filesname", adds_to_result_, "Add files to result",
      "As in Kettle, not if a clash is set to fail or do nothing.");
    dated_.declare(o, DatedName::kMoveTags);
    o.choice("iffileexists", clash_,
             {{"do_nothing", Clash::Nothing},
              {"overwrite_file", Clash::Overwrite},
              {"unique_name", Clash::UniqueName},
              {"delete_file", Clash::DeleteSource},
              {"move_file", Clash::MoveAside},
              {"fail", Clash::Fail}},
             "If destination file exists", "Doing nothing counts as an error for a file that is named outright.");
    o("destinationFolder", aside_, "Move to folder", "Where move_file puts the source instead.").names(Role::Path);
    o("create_move_to_folder", creates_aside_, "Create that folder", "Otherwise it must exist.");
    dated_aside_.declare(o, {"add_moved_date", "add_moved_time", "SpecifyMoveFormat", "moved_date_time_format",
                             "AddMovedDateBeforeExtension"});
    o.choice("ifmovedfileexists", clash_aside_,
             {{"do_nothing", Clash::Nothing},
              {"overwrite_file", Clash::Overwrite},
              {"unique_name", Clash::UniqueName},
              {"fail", Clash::Fail}},
             "If file exists in that folder", "What to do on a second clash.");
    declare_success(o, "nr_errors_less_than");
  }

  void run(Result& result) override {
    if (clash_ == Clash::MoveAside) require_folder(local_path(aside_), creates_aside_);
    transfer_all(result, Links::Leave, moves_folders_ && !simulates_, flattens_,
                 [&](const Transfer& transfer) { move(transfer, dated_(transfer.destination), clash_, result); });
    result.lines.written = done();
    conclude(result);
  }

  void move(const Transfer& transfer, Path destination, Clash clash, Result& result) {
    const Path& source = transfer.source.path;
    switch (files().exists(destination) ? clash : Clash::Overwrite) {
      case Clash::Nothing:
        if (!transfer.is_named) return;
        [[fallthrough]];
      case Clash::Fail: throw Error("cannot move {}: {} exists", source.string(), destination.string());
      case Clash::MoveAside:
        return move(transfer, dated_aside_(local_path(aside_) / destination.filename()), clash_aside_, result);
      case Clash::DeleteSource:
        if (source == destination) throw Error("cannot move {} to itself", source.string());
        if (!simulates_) files().remove(source);
        return count_done();
      case Clash::UniqueName:
        destination = unused_name(
            destination,
            {.has_mask = true, .before_extension = dated_aside_.before_extension, .mask = "ddMMyyyy_HHmmssSSS"});
        break;
      case Clash::Overwrite: break;
    }
    if (!simulates_) {
      files().create_folder(destination.parent_path());
      files().move(source, destination);
    }
    if (adds_to_result_ && clash_ != Clash::Fail && clash_ != Clash::Nothing) add_to(result, destination);
    count_done();
  }

  bool moves_folders_ = false, flattens_ = false, simulates_ = false, adds_to_result_ = false, creates_aside_ = false;
  Clash clash_ = Clash::Nothing, clash_aside_ = Clash::Nothing;
  std::string aside_;
  DatedName dated_, dated_aside_;
};

const RegisterEntry<MoveFiles> kType({
    .id = "MOVE_FILES",
    .name = "Move files",
    .category = "File management",
    .help = "Moves or renames files, or the files in folders.",
});

}  // namespace
}  // namespace samovar
