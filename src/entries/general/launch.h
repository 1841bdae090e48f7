#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "engine/entry.h"

namespace samovar {

/// The options that the entries which start something share: Transformation, Job and Shell.
struct Launch {
  bool each_row = false, rows_as_arguments = false;
  std::vector<std::string> arguments;

  bool has_log_file = false, appends_log = false, creates_log_folder = false;
  bool dates_log = false, times_log = false;
  std::string log_name, log_extension, log_level;

  void declare(Declaration& o);

  /// `arguments`, with variables resolved.
  std::vector<std::string> resolved_arguments(const Variables& variables) const;

  /// The entry's log, at its own level and also into its own file, if it has one.
  class OwnLog {
   public:
    OwnLog(const Launch& options, EntryContext& context);
    void add_file_to(Result& result) const;
    Log log;

   private:
    EntryContext& context_;
    std::filesystem::path file_;
  };
};

}  // namespace samovar
