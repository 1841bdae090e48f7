#pragma once

#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "expr/javascript/handle.h"
#include "expr/javascript/heap.h"
#include "expr/javascript/script.h"
#include "model/variables.h"

namespace samovar::js {

class Interpreter;
class JavaValues;

/// The arguments of a call from a script.
struct Call {
  Interpreter& js;
  JSValueConst self;
  int count;
  JSValueConst* values;

  /// Undefined beyond the last.
  Handle operator[](int index) const;
};

/// An Error that it throws is an exception that the script can catch.
using Native = std::function<Handle(const Call&)>;

/// An Error that neither a script nor an error hop may swallow, such as for what Kettle has and Samovar lacks.
class Uncatchable : public Error {
 public:
  using Error::Error;
};

/// One QuickJS runtime, for one thread at a time. Functions and library modules cost nothing until a script names them.
class Interpreter {
 public:
  /// `variables` stand for Java's system properties. A running script is cut short once `stopping` gives true.
  explicit Interpreter(const Variables& variables, std::function<bool()> stopping = {});
  Interpreter(const Interpreter&) = delete;
  Interpreter& operator=(const Interpreter&) = delete;
  ~Interpreter();

  JSContext* context() const { return context_.get(); }
  Handle global() const { return {context(), JS_GetGlobalObject(context())}; }
  JavaValues& java() { return *java_; }
  const Variables& variables() const { return variables_; }
  /// Call it whenever the thread may have changed.
  void enter() { JS_UpdateStackTop(runtime_.get()); }

  Handle make(std::string_view text) const { return {context(), JS_NewStringLen(context(), text.data(), text.size())}; }
  Handle make(const char* text) const { return make(std::string_view(text)); }
  Handle make(double number) const { return {context(), JS_NewFloat64(context(), number)}; }
  Handle make(bool value) const { return {context(), JS_NewBool(context(), static_cast<int>(value))}; }
  Handle make(std::integral auto number) const { return make(static_cast<double>(number)); }
  Handle make_object() const { return {context(), JS_NewObject(context())}; }
  Handle make_array() const { return {context(), JS_NewArray(context())}; }
  /// It lasts as long as the interpreter.
  Handle make_function(std::string_view name, Native native);

  /// A global that is made when a script names it. `name` must be a literal.
  void offer_value(std::string_view name, std::function<Handle()> maker);
  void offer(std::string_view name, Native native);
  /// Defines what the script names.
  void provide_for(const Script& script);

  /// Compiles global code. Messages quote the lines of the first code that had this `title`, if it has one.
  Handle compile(const std::string& code, const std::string& title);
  /// Gives the value of the last statement.
  Handle run(const Handle& compiled) { return {context(), JS_EvalFunction(context(), Handle(compiled).release())}; }
  /// provide_for(), compile() and run().
  Handle run(const Script& script, const std::string& title);
  /// What library/NAME.js gives.
  const Handle& module(std::string_view name);

  /// A thrown value as an Error, with the line that threw it.
  Error error_from(const Handle& thrown) const;

 private:
  friend void raise_pending(JSContext* context);
  struct Offer {
    std::string_view name;
    std::function<Handle()> maker;  ///< Empty once it is defined.
  };
  static JSValue dispatch(JSContext* context, JSValueConst self, int count, JSValueConst* values, int index);
  JSValue throw_in_script(const Error& error);

  const Variables& variables_;
  std::function<bool()> stopping_;
  // The order is that of destruction, backwards: values go before their context, and that before its runtime.
  Heap heap_;
  std::unique_ptr<JSRuntime, decltype(&JS_FreeRuntime)> runtime_;
  std::unique_ptr<JSContext, decltype(&JS_FreeContext)> context_;
  std::unique_ptr<JavaValues> java_;
  std::vector<std::unique_ptr<const Native>> natives_;
  std::vector<Offer> offers_;
  std::map<std::string, Handle, std::less<>> modules_;
  Handle module_natives_;
  std::map<std::string, std::string, std::less<>> sources_;
  std::exception_ptr fatal_;  ///< On its way out through the script.
};

[[gnu::always_inline]] inline Handle Call::operator[](int index) const {
  return Handle::borrowed(js.context(), index < count ? values[index] : JS_UNDEFINED);
}

/// Refuses a script that names a Java class or static member that the library lacks, or uses E4X.
void check_supported(const Script& script);

}  // namespace samovar::js
