#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/option.h"
#include "value/batch.h"

namespace samovar {

/// A text from a step's options as a value for `field`, read by the field's format. An empty String stays one.
Value value_from_text(const Field& field, std::string_view text);

/// What an option "set empty string" gives: only a String can be empty, and other types stay NULL.
Value empty_value(Type type);

/// A field with a fixed value, as Generate rows and Add constants list them.
struct ConstantField {
  Field field;
  std::string text;
  bool empty_string = false;

  void declare(Declaration& o);
};

/// Fields that have the same value in every row.
class Constants {
 public:
  void add(Field field, Value value);

  std::span<const Field> fields() const { return fields_; }
  std::vector<Column> columns(std::size_t rows) const;

 private:
  std::vector<Field> fields_;
  std::vector<Value> values_;
};

}  // namespace samovar
