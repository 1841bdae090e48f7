#include "steps/files/error_files.h"

#include "formats/path.h"

namespace samovar {

void ErrorFiles::declare(Declaration& o) {
  o.ignore("bad_line_files_destination_directory", "Kettle never writes warning files.");
  o.ignore("bad_line_files_extension", "Kettle never writes warning files.");
  o("error_line_files_destination_directory", missing_.folder, "Error files folder",
    "Gets a file for each required file that is missing.")
      .names(Role::Path)
      .injected_as("ERROR_FILES_TARGET_DIR");
  o("error_line_files_extension", missing_.extension, "Error files extension", "Ends the names of those files.")
      .injected_as("ERROR_FILES_EXTENTION");
  o("line_number_files_destination_directory", lines_.folder, "Failing line numbers folder",
    "Gets a list of the bad lines of each file.")
      .names(Role::Path)
      .injected_as("LINE_NR_FILES_TARGET_DIR");
  o("line_number_files_extension", lines_.extension, "Line numbers extension", "Ends the names of those lists.")
      .injected_as("LINE_NR_FILES_EXTENTION");
}

void ErrorFiles::note_line(StepContext& context, const std::filesystem::path& file, std::uint64_t line,
                           std::string_view part) {
  note(context, lines_, fmt::format("{}{}{}", file.filename().string(), part.empty() ? "" : "_", part),
       std::to_string(line));
}

void ErrorFiles::note_missing(StepContext& context, const std::filesystem::path& file) {
  note(context, missing_, (file.has_filename() ? file : file.parent_path()).filename(), "This file does not exist");
}

void ErrorFiles::note(StepContext& context, const Place& place, std::string name, std::string_view text) {
  if (place.folder.empty()) return;
  if (time_.empty()) time_ = time_now("ddMMyyyy-HHmmss");
  name += "." + time_ + (place.extension.empty() ? "" : "." + place.extension);
  const auto path = local_path(place.folder) / name;
  FileWriter& writer = writers_[path];
  if (!writer) {
    context.files().create_folder(path.parent_path());
    writer = context.files().create(path);
    context.add_result_file(path);
  }
  writer.write(fmt::format("{}\n", text));
}

}  // namespace samovar
