#include "formats/excel/zip_archive.h"

#include <fcntl.h>
#include <zip.h>

#include <cstdio>

#include "base/error.h"

namespace samovar::excel {
namespace {

/// An entry may expand to this many bytes, plus this many times its compressed size. Real sheets reach about 30.
constexpr std::uint64_t kFreeExpansion = std::uint64_t{64} << 20, kMaxExpansionRatio = 250;
constexpr std::uint32_t kDeflateLevel = 3;
constexpr std::size_t kChunkBytes = std::size_t{1} << 16;

/// libzip reads through stdio, and closes the stream.
zip_source* source_of(const File& file) {
  std::FILE* stream = ::fdopen(::fcntl(file.descriptor(), F_DUPFD_CLOEXEC, 0), "rb");
  if (stream == nullptr || std::fseek(stream, 0, SEEK_SET) != 0) throw system_failure("cannot read the workbook");
  return zip_source_filep_create(stream, 0, ZIP_LENGTH_TO_END, nullptr);
}

/// Takes over `source`.
ZipHandle open_archive(zip_source* source, int flags) {
  zip_error_t failure;
  zip_error_init(&failure);
  ZipHandle archive(zip_open_from_source(source, flags, &failure), zip_discard);
  if (archive) return archive;
  const std::string reason = zip_error_strerror(&failure);
  zip_error_fini(&failure);
  zip_source_free(source);
  throw Error("the workbook is damaged or was not copied whole: {}", reason);
}

Error cannot_pack(zip* archive) { return {"cannot pack the workbook: {}", zip_strerror(archive)}; }

}  // namespace

ZipArchive::ZipArchive(const File& file) : archive_(open_archive(source_of(file), ZIP_RDONLY)) {}

std::vector<std::string> ZipArchive::names() const {
  std::vector<std::string> names;
  for (zip_int64_t index = 0; index < zip_get_num_entries(archive_.get(), 0); ++index) {
    if (const char* name = zip_get_name(archive_.get(), index, 0)) names.emplace_back(name);
  }
  return names;
}

bool ZipArchive::contains(const std::string& name) const {
  return zip_name_locate(archive_.get(), name.c_str(), ZIP_FL_NOCASE) >= 0;
}

std::uint64_t ZipArchive::index_of(const std::string& name) const {
  const zip_int64_t index = zip_name_locate(archive_.get(), name.c_str(), ZIP_FL_NOCASE);
  if (index < 0) throw Error("the workbook is damaged: it has no part {}", shown(name));
  return index;
}

ReadBytes ZipArchive::open(const std::string& name) const {
  const std::uint64_t index = index_of(name);
  zip_stat_t stat;
  zip_file_t* opened =
      zip_stat_index(archive_.get(), index, 0, &stat) == 0 ? zip_fopen_index(archive_.get(), index, 0) : nullptr;
  if (opened == nullptr) throw Error("cannot read the workbook's {}: {}", name, zip_strerror(archive_.get()));
  const std::shared_ptr<zip_file_t> entry(opened, zip_fclose);
  if (stat.size > kFreeExpansion && (stat.size - kFreeExpansion) / kMaxExpansionRatio > stat.comp_size) {
    throw Error("the workbook's {} expands from {} to {} bytes, past the limit of 64 MiB plus {} times its size", name,
                stat.comp_size, stat.size, kMaxExpansionRatio);
  }
  return [entry, name, left = stat.size](std::span<char> bytes) mutable {
    const zip_int64_t count = zip_fread(entry.get(), bytes.data(), bytes.size());
    if (count < 0) throw Error("the workbook's {} is damaged: {}", name, zip_file_strerror(entry.get()));
    if (std::cmp_greater(count, left)) throw Error("the workbook's {} is damaged: it is larger than it says", name);
    left -= count;
    return static_cast<std::size_t>(count);
  };
}

std::string ZipArchive::read(const std::string& name) const {
  const ReadBytes read_some = open(name);
  std::string bytes, chunk(kChunkBytes, '\0');
  while (const std::size_t count = read_some(chunk)) bytes.append(chunk, 0, count);
  return bytes;
}

ZipWriter::ZipWriter()
    : output_(zip_source_buffer_create(nullptr, 0, 0, nullptr), zip_source_free), archive_(nullptr, zip_discard) {
  zip_source_keep(output_.get());
  archive_ = open_archive(output_.get(), ZIP_TRUNCATE);
}

void ZipWriter::add(const std::string& name, std::string_view bytes) {
  deflate(add_source(name, zip_source_buffer(archive_.get(), bytes.data(), bytes.size(), 0)));
}

void ZipWriter::add(const std::string& name, const File& file) { deflate(add_source(name, source_of(file))); }

void ZipWriter::add(const std::string& name, const ZipArchive& from) {
  add_source(name, zip_source_zip_file(archive_.get(), from.archive_.get(), from.index_of(name), ZIP_FL_COMPRESSED, 0,
                                       -1, nullptr));
}

std::uint64_t ZipWriter::add_source(const std::string& name, zip_source* source) {
  const zip_int64_t entry = source != nullptr ? zip_file_add(archive_.get(), name.c_str(), source, 0) : -1;
  if (entry >= 0) return entry;
  zip_source_free(source);
  throw cannot_pack(archive_.get());
}

void ZipWriter::deflate(std::uint64_t entry) {
  if (zip_set_file_compression(archive_.get(), entry, ZIP_CM_DEFLATE, kDeflateLevel) != 0) {
    throw cannot_pack(archive_.get());
  }
}

void ZipWriter::finish(const WriteBytes& write) {
  if (zip_close(archive_.get()) != 0) throw cannot_pack(archive_.get());
  [[maybe_unused]] const zip* freed_by_close = archive_.release();
  SAMOVAR_ASSERT(zip_source_open(output_.get()) == 0);
  std::string chunk(kChunkBytes, '\0');
  while (const zip_int64_t count = zip_source_read(output_.get(), chunk.data(), chunk.size())) {
    SAMOVAR_ASSERT(count > 0);
    write(std::string_view(chunk).substr(0, count));
  }
}

}  // namespace samovar::excel
