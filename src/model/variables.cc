#include "model/variables.h"

#include <charconv>

#include "base/ascii.h"
#include "base/error.h"

namespace samovar {
namespace {

/// Replaces each `open`...`close` with what `resolve` gives for the text between, if it gives anything.
std::string replace_references(std::string_view text, std::string_view open, std::string_view close,
                               const auto& resolve) {
  std::string result;
  for (std::size_t start = 0; (start = text.find(open)) != std::string_view::npos;) {
    const std::size_t name = start + open.size(), end = text.find(close, name);
    if (end == std::string_view::npos) break;
    const std::optional<std::string> value = resolve(text.substr(name, end - name));
    result += text.substr(0, value ? start : end + close.size());
    if (value) result += *value;
    text.remove_prefix(end + close.size());
  }
  return result.append(text);
}

/// The characters of "41,42". Kettle reads each as a Latin-1 byte.
std::optional<std::string> from_hex_list(std::string_view list) {
  std::string text;
  for (std::string_view digits : ascii::split(list, ',')) {
    digits = ascii::trimmed(digits);
    unsigned char byte = 0;
    const auto [end, problem] = std::from_chars(digits.begin(), digits.end(), byte, 16);
    if (problem != std::errc() || end != digits.end()) return std::nullopt;
    if (byte >= 0x80) text += static_cast<char>(0xc0 | (byte >> 6));
    text += static_cast<char>(byte >= 0x80 ? 0x80 | (byte & 0x3f) : byte);
  }
  return list.empty() ? std::nullopt : std::optional(text);
}

std::string resolve_names(std::string_view text, const Variables::Map& values, int depth) {
  constexpr int kDeepest = 50;
  constexpr std::size_t kLongest = 256 << 20;
  std::size_t added = 0;
  const auto resolve = [&](std::string_view name) -> std::optional<std::string> {
    const auto found = values.find(name);
    if (found == values.end()) return std::nullopt;
    if (depth == kDeepest) throw Error("the variable {} refers to itself", shown(name));
    std::string value = resolve_names(found->second, values, depth + 1);
    if ((added += value.size()) > kLongest) throw Error("the variable {} grows past 256 MiB", shown(name));
    return value;
  };
  return replace_references(replace_references(text, "%%", "%%", resolve), "${", "}", resolve);
}

}  // namespace

Variables& Variables::operator=(const Variables& other) {
  if (this == &other) return *this;
  auto values = other.all();
  const std::scoped_lock lock(mutex_);
  values_ = std::move(values);
  return *this;
}

std::shared_ptr<const Variables::Map> Variables::all() const {
  const std::scoped_lock lock(mutex_);
  return values_;
}

std::optional<std::string> Variables::find(std::string_view name) const {
  const std::scoped_lock lock(mutex_);
  const auto found = values_->find(name);
  return found == values_->end() ? std::nullopt : std::optional(found->second);
}

std::string Variables::get(std::string_view name, std::string_view fallback) const {
  const auto value = find(name);
  return value && !value->empty() ? substitute(*value) : std::string(fallback);
}

bool Variables::is_on(std::string_view name) const { return ascii::is_yes(get(name)); }

Variables::Map& Variables::own_values() {
  if (values_.use_count() > 1) values_ = std::make_shared<Map>(*values_);
  return const_cast<Map&>(*values_);
}

void Variables::set(std::string_view name, std::string_view value) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = values_->find(name); found != values_->end() && found->second == value) return;
  own_values().insert_or_assign(std::string(name), value);
}

void Variables::unset(std::string_view name) {
  const std::scoped_lock lock(mutex_);
  if (values_->contains(name)) own_values().erase(std::string(name));
}

std::string Variables::substitute(std::string_view text) const {
  if (text.find_first_of("$%") == std::string_view::npos) return std::string(text);
  return replace_references(resolve_names(text, *all(), 0), "$[", "]", from_hex_list);
}

}  // namespace samovar
