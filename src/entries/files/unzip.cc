#include <algorithm>
#include <array>

#include "entries/files/file_entry.h"
#include "formats/path.h"
#include "formats/zip_archive.h"

namespace samovar {
namespace {

/// A member's name as a relative path that cannot leave the folder to which it is joined.
std::filesystem::path inner_path(std::string name, const std::filesystem::path& archive) {
  std::ranges::replace(name, '\\', '/');
  std::filesystem::path path = std::filesystem::path(name).relative_path().lexically_normal();
  if (!path.empty() && *path.begin() == "..") {
    throw Error("{} holds {}, which would lie outside the target folder", archive.string(), shown(name));
  }
  return path == "." ? "" : path;
}

class Unzip : public FileEntry {
  enum class Clash : std::uint8_t {
    Skip,
    Overwrite,
    UniqueName,
    Fail,
    IfOtherSize,
    IfSameSize,
    IfBigger,
    IfNotSmaller,
    IfSmaller,
    IfNotBigger
  };
  enum class After : std::uint8_t { Nothing, Delete, Move };

  void declare(Declaration& o) override {
    o("zipfilename", source_, "Zip file name", "An archive, or a folder of them.").names(Role::Path);
    o("wildcardSource", source_wildcard_, "Source wildcard", "A regular expression for an archive's whole path.")
        .variables();
    o("isfromprevious", takes_rows_, "Get arguments from previous", "Each result row holds those two.");
    o("targetdirectory", folder_, "Target directory", "Where the files go.").names(Role::Path);
    o("createfolder", creates_folder_, "Create folder", "Otherwise it must exist.");
    o("rootzip", adds_folder_, "Use zip file name as root directory", "Give each archive a folder of its own.");
    o("wildcard", wildcard_, "Include wildcard", "It must match the whole of zip:file:///ARCHIVE!/NAME.").variables();
    o("wildcardexclude", exclusion_, "Exclude wildcard", "The same, for the files to leave out.").variables();
    dated_.declare(o, DatedName::kZipTags);
    o("addOriginalTimestamp", dates_by_member_, "Use the file's own time", "In its name, instead of the present time.");
    o("setOriginalModificationDate", keeps_time_, "Set modification date to original",
      "Give each file the time that it has in the archive.");
    o.choice("iffileexists", clash_,
             {{"SKIP", Clash::Skip},
              {"OVERWRITE", Clash::Overwrite},
              {"UNIQ", Clash::UniqueName},
              {"FAIL", Clash::Fail},
              {"OVERWRITE_DIFF_SIZE", Clash::IfOtherSize},
              {"OVERWRITE_EQUAL_SIZE", Clash::IfSameSize},
              {"OVERWRITE_ZIP_BIG", Clash::IfBigger},
              {"OVERWRITE_ZIP_BIG_EQUAL", Clash::IfNotSmaller},
              {"OVERWRITE_ZIP_BIG_SMALL", Clash::IfSmaller},
              {"OVERWRITE_ZIP_BIG_SMALL_EQUAL", Clash::IfNotBigger}},
             "If file exists", "Skip it, fail, take a unique name, or overwrite it always or by size.");
    o.choice("afterunzip", after_,
             {{"0", After::Nothing}, {"1", After::Delete}, {"2", After::Move}, {"-1", After::Nothing}},
             "After extraction", "0 keeps the archive, 1 deletes it and 2 moves it. After an error it is kept.");
    o("movetodirectory", done_folder_, "Move files to", "The folder for that.").names(Role::Path);
    o("create_move_to_directory", creates_done_folder_, "Create that folder", "Otherwise it must exist.");
    o("addfiletoresult", adds_to_result_, "Add extracted files to result", "Hand them to later entries.");
    declare_success(o, "nr_limit");
  }

  void run(Result& result) override {
    const auto sources = takes_rows_ ? result_lines(result, 2) : std::vector<Line>(1, {source_, source_wildcard_});
    if (sources.empty()) throw Error("no result row names an archive");
    require_folder(local_path(folder_), creates_folder_);
    if (after_ == After::Move) require_folder(local_path(done_folder_), creates_done_folder_);
    for (const Line& line : sources) {
      attempt([&] {
        const Path source = local_path(line[0]);
        if (!files().status(source).is_folder()) return unzip(source, result);
        const Wildcard wildcard(line[1]);
        for (const FolderEntry& entry : files().list(source)) {
          if (entry.status.is_file() && wildcard.matches(entry.path.native()))
            attempt([&] { unzip(entry.path, result); });
        }
      });
    }
    result.lines.written = done();
    conclude(result);
  }

  void unzip(const Path& path, Result& result) {
    const ZipArchive archive(files().open(path), path);
    const Path folder = adds_folder_ ? local_path(folder_) / inner_path(path.stem(), path) : local_path(folder_);
    const Wildcard wildcard(wildcard_, exclusion_);
    files().create_folder(folder);
    bool is_whole = true;
    for (const ZipMember& member : archive.members()) {
      is_whole &= attempt([&] {
        const Path name = inner_path(member.name, path);
        files().create_folder(folder / name.parent_path());
        if (!name.has_filename() || !wildcard.matches(fmt::format("zip:{}!/{}", file_url(path), name.string()))) return;
        extract(archive, member,
                dated_(folder / name, dates_by_member_ ? std::optional(member.modified) : std::nullopt), result);
      });
    }
    if (!is_whole) return;
    if (after_ == After::Delete) files().remove(path);
    if (after_ == After::Move) files().move(path, local_path(done_folder_) / path.filename());
    count_done();
  }

  void extract(const ZipArchive& archive, const ZipMember& member, Path path, Result& result) {
    if (const FileStatus present = files().status(path); present.exists()) {
      if (clash_ == Clash::Fail) throw Error("{} exists", path.string());
      if (clash_ == Clash::UniqueName) {
        path = unused_name(path, {.has_mask = true, .before_extension = true, .mask = "MMddyyyy_HHmmssSSS"});
      } else if (!overwrites(member.size, present.size)) {
        return;
      }
    }
    // A member that turns out to be damaged leaves no half of a file.
    FileStage part(&files());
    if (part.status(path).is_link) part.remove(path);
    FileWriter out = part.create(path);
    const auto content = archive.open(member);
    std::array<char, 1 << 16> block;
    while (const std::size_t count = content->read(block)) out.write({block.data(), count});
    if (keeps_time_) out.set_modified(member.modified);
    out.close();
    part.merge();
    if (adds_to_result_) add_to(result, path);
  }

  bool overwrites(std::uint64_t packed, std::uint64_t present) const {
    switch (clash_) {
      case Clash::IfOtherSize: return packed != present;
      case Clash::IfSameSize: return packed == present;
      case Clash::IfBigger: return packed > present;
      case Clash::IfNotSmaller: return packed >= present;
      case Clash::IfSmaller: return packed < present;
      case Clash::IfNotBigger: return packed <= present;
      default: return clash_ == Clash::Overwrite;
    }
  }

  std::string source_, source_wildcard_, folder_, wildcard_, exclusion_, done_folder_;
  bool takes_rows_ = false, creates_folder_ = false, adds_folder_ = false, dates_by_member_ = false,
       keeps_time_ = false;
  bool creates_done_folder_ = false, adds_to_result_ = false;
  Clash clash_ = Clash::Skip;
  After after_ = After::Nothing;
  DatedName dated_;
};

const RegisterEntry<Unzip> kType({
    .id = "UNZIP",
    .name = "Unzip file",
    .category = "File management",
    .help = "Unpacks zip archives into a folder, and never outside it.",
});

}  // namespace
}  // namespace samovar
