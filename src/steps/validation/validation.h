#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "expr/expression.h"
#include "model/option.h"

namespace samovar {

/// One way in which a field can break a validation.
struct Rule {
  /// A Boolean that is true in the rows that break it.
  expr::Expr broken;
  /// The value as the message shows it.
  expr::Expr text;
  std::string field, code, complaint;
  /// If set, it is the whole message.
  std::string description;
};

/// What the Data validator demands of one field.
class Validation {
 public:
  void declare(Declaration& o);
  /// Reads the limits and patterns. A malformed one is an Error.
  void start();

  const std::string& field() const { return constants_.name; }
  /// The step and field that supply the allowed values, if any do.
  bool is_sourced() const { return is_sourced_; }
  const std::string& source_step() const { return source_step_; }
  const std::string& source_field() const { return source_field_; }
  /// Takes these as the allowed values.
  void allow(const Field& field, const Column& values);

  /// In the order in which Kettle tests them.
  std::vector<Rule> bind(const Schema& in) const;

 private:
  Value parse(const std::string& text) const;
  expr::Expr is_allowed(const expr::Operand& operand) const;

  /// The field's name, and the type and format in which the limits and values are written.
  Field constants_;
  std::string name_, code_, description_;
  bool allows_null_ = false, needs_null_ = false, needs_digits_ = false, verifies_type_ = false, is_sourced_ = false;
  int shortest_ = -1, longest_ = -1;
  std::string least_, greatest_, start_, end_, wrong_start_, wrong_end_, pattern_, wrong_pattern_;
  std::string source_step_, source_field_;
  std::vector<std::string> listed_;

  Value least_value_, greatest_value_;
  Field allowed_field_;
  Column allowed_;
};

}  // namespace samovar
