#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "value/column.h"
#include "value/field.h"
#include "value/rejects.h"

namespace samovar {

/// Reads texts as values of a field's type, by its mask, symbols, trim, locale and zone. The mask is compiled once.
/// Like Printer and Converter it is immutable, cheap to copy and safe to use from several threads.
class Parser {
 public:
  explicit Parser(const Field& field);
  /// Adds the value to `out`; an empty text is NULL. If the text does not fit, adds nothing and gives false.
  [[nodiscard]] bool parse(std::string_view text, ColumnBuilder& out) const;
  /// Why parse() refused `text`, naming the field.
  Error explain(std::string_view text) const;
  /// A String column. A text that does not fit is rejected and becomes NULL.
  Column parse(const Column& texts, Rejects& rejects) const;
  /// Throws if the text does not fit.
  Value parse(std::string_view text) const;

 private:
  class Kernel;
  std::shared_ptr<const Kernel> kernel_;
};

/// Writes a field's values as Kettle's getString does.
class Printer {
 public:
  explicit Printer(const Field& field);
  /// Appends the text of a row that is not NULL.
  void print(const Column& column, std::size_t row, Buffer& out) const;
  /// A String column, in which NULL stays NULL.
  Column print(const Column& column) const;
  /// NULL is empty.
  std::string print(const Value& value) const;

 private:
  class Kernel;
  std::shared_ptr<const Kernel> kernel_;
};

/// Changes values from one field's type to another's, as Kettle's `to.convertData(from, value)` does: `from`
/// supplies the mask and symbols, whether the String is the source or the result.
class Converter {
 public:
  Converter(const Field& from, Type to);
  /// A value that does not fit is rejected and becomes NULL.
  Column convert(const Column& column, Rejects& rejects) const;
  /// Throws if the value does not fit.
  Value convert(const Value& value) const;

 private:
  class Kernel;
  std::shared_ptr<const Kernel> kernel_;
};

}  // namespace samovar
