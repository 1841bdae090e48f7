#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <variant>

#include "value/decimal.h"
#include "value/type.h"

namespace samovar {

/// One value, for constants, defaults and other cold paths. A default one is NULL, whose type is None.
class Value {
 public:
  Value() = default;
  static Value integer(std::int64_t value) { return {Type::Integer, value}; }
  static Value number(double value) { return {Type::Number, value}; }
  static Value boolean(bool value) { return {Type::Boolean, value}; }
  static Value date(std::int64_t millis) { return {Type::Date, millis}; }
  static Value timestamp(Timestamp value) { return {Type::Timestamp, value}; }
  static Value big_number(Decimal value) { return {Type::BigNumber, std::move(value)}; }
  /// A String, or with `type` a Binary or an Internet Address.
  static Value text(std::string value, Type type = Type::String) { return {type, std::move(value)}; }

  Type type() const { return type_; }
  bool is_null() const { return type_ == Type::None; }

  // Each reads a value of that type and converts nothing; for that see value/convert.h.
  std::int64_t integer() const { return std::get<std::int64_t>(held_); }
  double number() const { return std::get<double>(held_); }
  bool boolean() const { return std::get<bool>(held_); }
  std::int64_t date() const { return std::get<std::int64_t>(held_); }
  Timestamp timestamp() const { return std::get<Timestamp>(held_); }
  const Decimal& big_number() const { return std::get<Decimal>(held_); }
  const std::string& text() const { return std::get<std::string>(held_); }

  /// The same type and value. Kettle's looser comparison is in value/compare.h.
  bool operator==(const Value&) const = default;

 private:
  using Held = std::variant<std::monostate, std::int64_t, double, bool, Timestamp, Decimal, std::string>;
  Value(Type type, Held held) : type_(type), held_(std::move(held)) {}

  Type type_ = Type::None;
  Held held_;
};

}  // namespace samovar
