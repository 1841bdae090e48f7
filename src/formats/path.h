#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace samovar {

/// The absolute, normal path that a Kettle file name stands for: a path, which may be relative to the working
/// folder, or a file: URL. An empty name and any other scheme are Errors.
std::filesystem::path local_path(std::string_view name);

/// The file: URL of an absolute path, as Kettle shows it. local_path() reads it back.
std::string file_url(const std::filesystem::path& path);

/// What follows the last dot of the file's name; empty if there is none, or the name starts with it.
std::string extension_of(const std::filesystem::path& path);

/// The present time under a date mask, for file names that carry it.
std::string time_now(std::string_view mask);

}  // namespace samovar
