#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>

#include "engine/step.h"
#include "formats/file_stage.h"

namespace samovar {

/// The files in which an input step that ignores errors lists bad lines and missing files. Each is named after its
/// input file and the time: orders.csv.31122024-235959.line.
class ErrorFiles {
 public:
  /// The bad_line_files, error_line_files and line_number_files options.
  void declare(Declaration& o);

  /// `part` is a sheet's name, if the file has parts.
  void note_line(StepContext& context, const std::filesystem::path& file, std::uint64_t line,
                 std::string_view part = {});
  void note_missing(StepContext& context, const std::filesystem::path& file);

 private:
  struct Place {
    std::string folder, extension;
  };
  void note(StepContext& context, const Place& place, std::string name, std::string_view text);

  Place lines_, missing_;
  std::string time_;
  std::map<std::filesystem::path, FileWriter> writers_;
};

}  // namespace samovar
