#include "engine/result_files.h"

#include <algorithm>
#include <mutex>
#include <tuple>
#include <unordered_map>

namespace samovar {

struct ResultFiles::Shared {
  std::mutex mutex;
  std::vector<ResultFile> files;
  std::unordered_map<std::string, std::size_t> places;
};

std::vector<ResultFile> ResultFiles::list(std::size_t from) const {
  if (from >= size_) return {};
  const std::scoped_lock lock(shared_->mutex);
  return {shared_->files.begin() + from, shared_->files.begin() + size_};
}

void ResultFiles::add(ResultFile file) {
  if (!shared_) shared_ = std::make_shared<Shared>();
  if (add_in_place(file)) return;
  std::vector<ResultFile> own = list();
  own.push_back(std::move(file));
  *this = {};
  for (ResultFile& each : own) add(std::move(each));
}

/// False if other copies would see the change, or hold something else there.
bool ResultFiles::add_in_place(ResultFile& file) {
  const std::scoped_lock lock(shared_->mutex);
  std::vector<ResultFile>& files = shared_->files;
  const auto known = shared_->places.find(file.name);
  if (known == shared_->places.end()) {
    if (size_ < files.size()) return false;
    shared_->places.emplace(file.name, size_++);
    files.push_back(std::move(file));
    return true;
  }
  const std::size_t place = known->second;
  if (place > size_) return false;
  const auto facts = [](const ResultFile& f) { return std::tie(f.kind, f.origin, f.parent_origin, f.comment); };
  if (facts(files[place]) != facts(file)) {
    if (shared_.use_count() > 1) return false;
    files[place] = std::move(file);
  }
  size_ = std::max(size_, place + 1);
  return true;
}

void ResultFiles::add(const ResultFiles& added) {
  if (empty() || shares_list_with(added)) {
    if (added.size_ > size_) *this = added;
    return;
  }
  for (ResultFile& file : added.list()) add(std::move(file));
}

void ResultFiles::erase_if(const std::function<bool(const ResultFile&)>& unwanted) {
  std::vector<ResultFile> kept = list();
  if (std::erase_if(kept, unwanted) == 0) return;
  clear();
  for (ResultFile& file : kept) add(std::move(file));
}

}  // namespace samovar
