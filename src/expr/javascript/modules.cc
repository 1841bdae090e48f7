#include "expr/javascript/modules.h"

#include <algorithm>
#include <array>
#include <mutex>

namespace samovar::js {
namespace {

struct ModuleSource {
  std::string_view name, body;
};

constexpr std::array kModules{
#include "javascript_modules.inc"
};

std::vector<std::uint8_t> bytecode_of(JSContext* context, const ModuleSource& source) {
  const std::string code = fmt::format("(function (native, require) {{'use strict'; {}}})", source.body);
  const Handle compiled(context, JS_Eval(context, code.c_str(), code.size(), fmt::format("{}.js", source.name).c_str(),
                                         JS_EVAL_FLAG_COMPILE_ONLY));
  std::size_t size = 0;
  const auto release = [context](std::uint8_t* bytes) { js_free(context, bytes); };
  const std::unique_ptr<std::uint8_t, decltype(release)> bytes(
      JS_WriteObject(context, &size, compiled.get(), JS_WRITE_OBJ_BYTECODE), release);
  if (!bytes) raise_pending(context);
  return {bytes.get(), bytes.get() + size};
}

}  // namespace

Handle load_module(Interpreter& js, std::string_view name) {
  const auto* source = std::ranges::find(kModules, name, &ModuleSource::name);
  SAMOVAR_ASSERT(source != kModules.end());
  static std::mutex mutex;
  static std::array<std::vector<std::uint8_t>, kModules.size()> compiled;
  std::vector<std::uint8_t>& bytecode = compiled.at(source - kModules.begin());
  if (const std::scoped_lock lock(mutex); bytecode.empty()) bytecode = bytecode_of(js.context(), *source);
  return js.run({js.context(), JS_ReadObject(js.context(), bytecode.data(), bytecode.size(), JS_READ_OBJ_BYTECODE)});
}

}  // namespace samovar::js
