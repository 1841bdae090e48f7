#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "expr/javascript/interpreter.h"
#include "value/batch.h"

namespace samovar::js {

/// Carries values between fields and scripts, in the forms that Rhino gives Java's values.
class JavaValues {
 public:
  /// How a String or a number appears. Booleans are always primitives, and dates java.util.Date.
  enum class Form : std::uint8_t {
    Primitive,
    Wrapper,  ///< As a field's variable: `new String(x)` or `new Number(x)`.
    Java,     ///< As an element of `row`, or a method's result: a java.lang.String or BigDecimal.
  };

  explicit JavaValues(Interpreter& js);

  /// A number with more digits than a double holds is always an object, which keeps them for add().
  Handle make(const Column& column, std::size_t row, Form form);
  /// An array of a row's values in Form::Java.
  Handle make_row(const Batch& batch, std::size_t row);
  /// Converts to the column's type as Kettle does with a script's results. After an Error nothing has been added.
  void add(const Handle& value, ColumnBuilder& out);

  Handle make_date(Timestamp instant);
  /// The instant of a Java or JavaScript date, a compatibility-mode Value aside. Nothing for other values.
  std::optional<Timestamp> instant_of(const Handle& value) const;
  /// Changes a java.util.Date.
  static void set_millis(const Handle& date, std::int64_t millis);
  /// A java.lang.String. Equal ones are the same object, so that == holds between them as in Rhino.
  Handle make_string(std::string_view text);

  Handle make_bytes(std::string_view bytes);
  static std::string bytes_of(const Handle& array);

 private:
  struct Strings;
  Handle wrapped(const Handle& constructor, const Handle& primitive) const;
  Handle make_number(const Decimal& value, Form form);
  void add_object(const Handle& value, ColumnBuilder& out);
  void add_text(std::string_view text, ColumnBuilder& out) const;

  Interpreter& js_;
  Handle string_constructor_, number_constructor_, date_constructor_;
  Handle date_prototype_, string_prototype_;
  JSClassID string_wrapper_class_;
  std::shared_ptr<Strings> strings_;
};

}  // namespace samovar::js
