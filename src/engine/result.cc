#include "engine/result.h"

#include <algorithm>

namespace samovar {

void Result::add_file(ResultFile file) {
  const auto same = std::ranges::find(files, file.name, &ResultFile::name);
  (same == files.end() ? files.emplace_back() : *same) = std::move(file);
}

}  // namespace samovar
