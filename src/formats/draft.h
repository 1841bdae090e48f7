#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"

namespace samovar {

/// Tells a file on disk from any other that later takes its name. Empty if there is none; links are not followed.
std::string identity_of(const std::filesystem::path& path);

/// Writes `size` bytes of `from` at the position of `to`.
void copy_bytes(const File& from, std::uint64_t offset, std::uint64_t size, File& to);

/// A nameless file that holds the bytes of any number of drafts.
class DraftStore;

/// A part of a staged file: bytes that have no name yet, or a file on disk that is to be copied or moved.
class Draft {
 public:
  /// New bytes. They go to a nameless file in `folder`, which a commit only has to link. Where the file system has
  /// no such files, or descriptors are short, they go to one in the temporary folder that such drafts share.
  explicit Draft(const std::filesystem::path& folder);
  /// A file on disk.
  static std::shared_ptr<Draft> of_file(const std::filesystem::path& original);
  /// The same bytes as of now, to be copied.
  std::shared_ptr<Draft> snapshot() const;

  void write(std::string_view bytes);
  void set_modified(std::int64_t millis);
  void close();

  bool is_open() const;
  std::uint64_t size() const;
  std::int64_t modified() const;
  /// The file on disk; empty for new bytes.
  const std::filesystem::path& original() const { return original_; }

  /// A file with just these bytes.
  File open() const;
  void copy_to(File& out) const;
  /// Gives the bytes a name without copying them, if that is possible.
  bool link_as(const std::filesystem::path& name) const;
  /// Gives `name` the time that these bytes are to keep, if any.
  void stamp(const std::filesystem::path& name) const;

  Draft() = default;

 private:
  struct Extent {
    std::uint64_t offset, size;
  };
  void require_original() const;

  mutable std::mutex mutex_;
  std::shared_ptr<DraftStore> store_;
  std::vector<Extent> extents_;
  std::filesystem::path original_;
  std::string identity_;
  std::uint64_t size_ = 0;
  std::int64_t modified_ = 0;
  bool open_ = false, linkable_ = false, keeps_time_ = false;
};

}  // namespace samovar
