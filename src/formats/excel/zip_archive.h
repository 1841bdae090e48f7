#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"

struct zip;
struct zip_source;

namespace samovar::excel {

/// Fills as much of the span as it can and gives the count, which is 0 at the end.
using ReadBytes = std::function<std::size_t(std::span<char>)>;
using WriteBytes = std::function<void(std::string_view)>;

using ZipHandle = std::unique_ptr<zip, void (*)(zip*)>;

/// A ZIP archive being read. Names match in any case.
class ZipArchive {
 public:
  explicit ZipArchive(const File& file);

  std::vector<std::string> names() const;
  bool contains(const std::string& name) const;
  /// The result must not outlive the archive. An entry that expands far more than any real workbook's is an Error.
  ReadBytes open(const std::string& name) const;
  std::string read(const std::string& name) const;

 private:
  friend class ZipWriter;
  std::uint64_t index_of(const std::string& name) const;

  ZipHandle archive_;
};

/// Makes a ZIP archive. What is added is read by finish(), and must last until then.
class ZipWriter {
 public:
  ZipWriter();

  void add(const std::string& name, std::string_view bytes);
  void add(const std::string& name, const File& file);
  /// Copies an entry without expanding it.
  void add(const std::string& name, const ZipArchive& from);
  void finish(const WriteBytes& write);

 private:
  std::uint64_t add_source(const std::string& name, zip_source* source);
  void deflate(std::uint64_t entry);

  std::unique_ptr<zip_source, void (*)(zip_source*)> output_;
  ZipHandle archive_;
};

}  // namespace samovar::excel
