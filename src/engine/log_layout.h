#pragma once

#include <filesystem>
#include <string>

#include "base/log.h"

namespace samovar {

/// "2024/03/01 02:00:00 - subject - text" and a line end, for each line of the text.
std::string in_kettle_layout(const LogLine& line);

/// Writes lines in that layout to a file, at once: a log is no part of any transaction.
Log::Sink log_file_sink(const std::filesystem::path& path, bool append);

}  // namespace samovar
