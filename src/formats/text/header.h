#pragma once

#include <string>
#include <vector>

#include "formats/text/line_layout.h"
#include "formats/text/text_parser.h"

namespace samovar {

/// The cells of the widest header line. Where the first row shows that the file has another separator, or a title
/// before its header, it is an Error that says so.
std::vector<std::string> checked_header(DataLines& lines, const TextFormat& format);

}  // namespace samovar
