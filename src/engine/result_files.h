#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace samovar {

struct ResultFile {
  std::string name;  ///< An absolute path or URL.
  std::string kind = "GENERAL";
  std::string origin, parent_origin, comment;
  std::int64_t millis = 0;  ///< When it was first added.
};

/// A result's files, each name once. A loop may add one each turn and copy them along every hop, so copies are views
/// of the start of one growing list, and part from it only when they differ.
class ResultFiles {
 public:
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  std::vector<ResultFile> list(std::size_t from = 0) const;
  /// Whether the shorter of the two is known to be the start of the longer.
  bool shares_list_with(const ResultFiles& other) const { return shared_ == other.shared_; }

  /// It takes the place of any file of the same name.
  void add(ResultFile file);
  void add(const ResultFiles& added);
  void erase_if(const std::function<bool(const ResultFile&)>& unwanted);
  void clear() { *this = {}; }

 private:
  struct Shared;
  bool add_in_place(ResultFile& file);

  std::shared_ptr<Shared> shared_;
  std::size_t size_ = 0;
};

}  // namespace samovar
