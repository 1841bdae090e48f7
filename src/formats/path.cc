#include "formats/path.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/ascii.h"
#include "base/error.h"
#include "value/calendar.h"
#include "value/convert.h"

namespace samovar {
namespace {

/// Archive schemes wrap another name and so have no slashes of their own.
constexpr std::array<std::string_view, 8> kArchiveSchemes{"zip", "jar", "gz", "tar", "tgz", "bz2", "tbz2", "res"};

std::string scheme_of(std::string_view name) {
  const std::size_t colon = name.find(':');
  if (colon == std::string_view::npos || colon < 2) return {};
  std::string scheme = ascii::lower(name.substr(0, colon));
  if (!std::ranges::all_of(scheme, [](char c) { return (c >= 'a' && c <= 'z') || ascii::is_digit(c); })) return {};
  const bool is_url =
      scheme == "file" || name.substr(colon).starts_with("://") || std::ranges::contains(kArchiveSchemes, scheme);
  return is_url ? scheme : std::string();
}

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (std::size_t i = 0; i < text.size(); ++i) {
    unsigned char byte = 0;
    const char* digits = text.data() + i + 1;
    if (text[i] == '%' && i + 2 < text.size() && std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2) {
      decoded += static_cast<char>(byte);
      i += 2;
    } else {
      decoded += text[i];
    }
  }
  return decoded;
}

}  // namespace

std::filesystem::path local_path(std::string_view name) {
  if (name.empty()) throw Error("the file name is empty");
  const std::string scheme = scheme_of(name);
  std::string text(name);
  if (scheme == "file") {
    text = "/" + percent_decoded(name.substr(std::min(name.find_first_not_of("/\\", 5), name.size())));
  } else if (!scheme.empty()) {
    throw Error("{}: file names are not supported; use a local path or a file: URL", scheme);
  }
  if (text.contains('\0')) throw Error("the file name {} holds a NUL character", shown(text));
  // Kettle takes a backslash for a separator on every system.
  std::ranges::replace(text, '\\', '/');
  std::filesystem::path path = std::filesystem::absolute(text).lexically_normal();
  return path.has_filename() ? path : path.parent_path();
}

std::string file_url(const std::filesystem::path& path) {
  return "file://" + ascii::replaced(path.native(), "%", "%25");
}

std::string extension_of(const std::filesystem::path& path) {
  const std::string extension = path.extension();
  return extension.empty() ? extension : extension.substr(1);
}

std::string time_now(std::string_view mask) {
  return Printer({.type = Type::Date, .mask = std::string(mask)}).print(Value::date(now_millis()));
}

}  // namespace samovar
