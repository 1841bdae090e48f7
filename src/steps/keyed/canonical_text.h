#pragma once

#include <string>
#include <string_view>

#include "db/database.h"

namespace samovar::keyed {

using Respell = std::string (*)(std::string_view text);

/// For an SQL type that does not keep a text as it was written, the function that gives all spellings of a value the
/// same one. Null for other types.
Respell canonical_spelling(db::Engine engine, std::string_view base_type);

}  // namespace samovar::keyed
