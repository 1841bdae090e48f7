#pragma once

#include <quickjs/quickjs.h>

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

namespace samovar::js {

/// Throws the context's pending exception as an Error.
[[noreturn]] void raise_pending(JSContext* context);

/// A counted reference to a JavaScript value, which must not outlive its Interpreter. A default one is undefined.
/// Whatever can run script code throws an Error if that does.
class Handle {
 public:
  Handle() = default;
  /// Takes over the result of a QuickJS call.
  Handle(JSContext* context, JSValue value) : context_(context), value_(value) {
    if (JS_IsException(value) != 0) raise_pending(context);
  }
  static Handle borrowed(JSContext* context, JSValueConst value) { return {context, JS_DupValue(context, value)}; }
  static Handle null() { return {nullptr, JS_NULL}; }

  Handle(const Handle& other) : context_(other.context_), value_(JS_DupValue(context_, other.value_)) {}
  Handle(Handle&& other) noexcept : context_(other.context_), value_(other.release()) {}
  Handle& operator=(Handle other) noexcept {
    std::swap(context_, other.context_);
    std::swap(value_, other.value_);
    return *this;
  }
  ~Handle() { JS_FreeValue(context_, value_); }

  JSContext* context() const { return context_; }
  JSValueConst get() const { return value_; }
  JSValue release() { return std::exchange(value_, JS_UNDEFINED); }

  bool is_null() const { return JS_IsNull(value_) != 0; }
  bool is_undefined() const { return JS_IsUndefined(value_) != 0; }
  bool is_missing() const { return is_null() || is_undefined(); }
  bool is_string() const { return JS_IsString(value_) != 0; }
  bool is_number() const { return JS_IsNumber(value_) != 0; }
  bool is_boolean() const { return JS_IsBool(value_) != 0; }
  bool is_object() const { return JS_IsObject(value_) != 0; }

  // Each converts as JavaScript does.
  std::string text() const;
  double number() const;
  bool truthy() const { return JS_ToBool(context_, value_) > 0; }

  Handle operator[](const char* name) const { return {context_, JS_GetPropertyStr(context_, value_, name)}; }
  Handle at(std::size_t index) const {
    return {context_, JS_GetPropertyUint32(context_, value_, static_cast<std::uint32_t>(index))};
  }
  /// An array's length.
  std::size_t size() const;
  void set(const char* name, Handle value) const;
  void set_at(std::size_t index, Handle value) const;

  Handle operator()(std::initializer_list<Handle> arguments = {}) const { return call(Handle(), arguments); }
  Handle invoke(const char* method, std::initializer_list<Handle> arguments = {}) const {
    return (*this)[method].call(*this, arguments);
  }

 private:
  Handle call(const Handle& self, std::initializer_list<Handle> arguments) const;

  JSContext* context_ = nullptr;
  JSValue value_ = JS_UNDEFINED;
};

/// A value's text in UTF-8. ASCII strings are not copied.
class Utf8 {
 public:
  explicit Utf8(const Handle& value);
  Utf8(const Utf8&) = delete;
  Utf8& operator=(const Utf8&) = delete;
  ~Utf8() { JS_FreeCString(context_, bytes_); }

  std::string_view view() const { return view_; }
  /// False if half of a surrogate pair had to be replaced.
  bool is_exact() const { return mended_.empty(); }

 private:
  JSContext* context_;
  const char* bytes_ = nullptr;
  std::string_view view_;
  std::string mended_;
};

}  // namespace samovar::js
