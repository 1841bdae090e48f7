#pragma once

#include <string>
#include <string_view>

#include "formats/file_stage.h"

namespace samovar {

/// All of a file with a Kettle file name, as UTF-8 with Unix line ends. It is in the default encoding, unless it starts
/// with a byte order mark; bytes that are invalid there are an Error.
std::string read_text_file(const FileStage& files, std::string_view name);

}  // namespace samovar
