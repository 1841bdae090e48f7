#include "engine/result.h"

#include <unordered_map>
#include <utility>

namespace samovar {

void Result::drop_repeated_files() {
  std::unordered_map<std::string, std::size_t> places;
  for (ResultFile& file : std::exchange(files, {})) {
    const auto [place, is_new] = places.try_emplace(file.name, files.size());
    (is_new ? files.emplace_back() : files[place->second]) = std::move(file);
  }
}

}  // namespace samovar
