#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

namespace samovar {

/// Remembers what files were parsed into. It compares their text, since a file that a job rewrites can keep its size
/// and time. Any thread may use it.
template <class Parsed>
class ParsedFiles {
 public:
  /// What `parse(text)` gave for this name and text, now or earlier.
  template <class Parse>
  std::shared_ptr<const Parsed> get(const std::string& name, std::string text, const Parse& parse) {
    const std::scoped_lock lock(mutex_);
    if (const auto known = files_.find(name); known != files_.end() && known->second.text == text) {
      return known->second.parsed;
    }
    std::shared_ptr<const Parsed> parsed = parse(text);
    if (files_.size() >= kMostFiles) files_.clear();
    files_[name] = {std::move(text), parsed};
    return parsed;
  }

 private:
  static constexpr std::size_t kMostFiles = 512;
  struct Known {
    std::string text;
    std::shared_ptr<const Parsed> parsed;
  };

  std::mutex mutex_;
  std::map<std::string, Known> files_;
};

}  // namespace samovar
