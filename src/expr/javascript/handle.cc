#include "expr/javascript/handle.h"

#include <array>
#include <limits>

#include "base/error.h"

namespace samovar::js {

std::string Handle::text() const { return std::string(Utf8(*this).view()); }

double Handle::number() const {
  if (is_missing()) return is_null() ? 0 : std::numeric_limits<double>::quiet_NaN();
  double value = 0;
  if (JS_ToFloat64(context_, &value, value_) < 0) raise_pending(context_);
  return value;
}

std::size_t Handle::size() const {
  const Handle length = is_object() ? (*this)["length"] : Handle();
  if (!length.is_number()) throw Error("an array is needed, not {}", shown(text()));
  std::uint32_t count = 0;
  JS_ToUint32(context_, &count, length.get());
  return count;
}

void Handle::set(const char* name, Handle value) const {
  if (JS_SetPropertyStr(context_, value_, name, value.release()) < 0) raise_pending(context_);
}

void Handle::set_at(std::size_t index, Handle value) const {
  if (JS_SetPropertyUint32(context_, value_, static_cast<std::uint32_t>(index), value.release()) < 0)
    raise_pending(context_);
}

Handle Handle::call(const Handle& self, std::initializer_list<Handle> arguments) const {
  std::array<JSValue, 8> values{};
  std::size_t count = 0;
  for (const Handle& argument : arguments) values.at(count++) = argument.get();
  return {context_, JS_Call(context_, value_, self.get(), static_cast<int>(count), values.data())};
}

Utf8::Utf8(const Handle& value) : context_(value.context()) {
  if (value.is_missing()) {
    view_ = value.is_null() ? "null" : "undefined";
    return;
  }
  std::size_t size = 0;
  bytes_ = JS_ToCStringLen(context_, &size, value.get());
  if (bytes_ == nullptr) raise_pending(context_);
  view_ = {bytes_, size};
  if (!view_.contains('\xED')) return;
  // Half of a surrogate pair is not valid UTF-8. Java writes a question mark for it.
  for (std::size_t i = 0; i < size; ++i) {
    const bool half = view_[i] == '\xED' && (view_[i + 1] & 0x20) != 0;
    mended_ += half ? '?' : view_[i];
    if (half) i += 2;
  }
  view_ = mended_;
}

}  // namespace samovar::js
