#include <cmath>
#include <expected>
#include <optional>

#include "base/ascii.h"
#include "value/binary_text.h"
#include "value/calendar.h"
#include "value/convert.h"
#include "value/internet_address.h"
#include "value/java_number.h"
#include "value/settings.h"

namespace samovar {
namespace {

constexpr std::int64_t kNanosPerMilli = 1'000'000;

Error out_of_range(std::string_view value, Type to) {
  return Error(
      "{} is out of range for the type {}. Kettle would store another value in its place; use a BigNumber or "
      "a Number to keep it",
      value, name_of(to));
}

bool has_conversion(Type from, Type to) {
  const auto one_is = [&](Type type) { return from == type || to == type; };
  if (from == to || one_is(Type::String) || from == Type::None) return true;
  if (one_is(Type::Binary)) return false;
  return is_numeric(from) || is_numeric(to) || (is_temporal(from) && is_temporal(to));
}

/// Builds a column by calling `add(row, out)` for each value. That gives an Error, or adds the result.
template <class Add>
Column each_value(const Column& column, Type to, std::string_view field, Rejects& rejects, const Add& add) {
  ColumnBuilder out(to, column.size());
  for (std::size_t row = 0; row < column.size(); ++row) {
    if (!column.is_null(row)) {
      std::optional<Error> error = add(row, out);
      if (!error) continue;
      rejects.add(row, error->in_field(field));
    }
    out.add_null();
  }
  return out.finish();
}

}  // namespace

class Converter::Kernel {
 public:
  Kernel(const Field& from, Type to) : from_(from), to_(to == Type::None ? Type::String : to) {
    if (to_ == Type::String) {
      printer_.emplace(from);
    } else if (from.type == Type::String) {
      Field target = from;
      target.type = to_;
      if (to_ == Type::Binary) target.trim = Trim::None;
      parser_.emplace(target);
    }
    // By default Kettle counts a Timestamp in milliseconds on the way out, but in nanoseconds on the way in.
    nanos_out_ = ascii::equal_ignoring_case(value_settings().timestamp_numbers, "NANOSECONDS");
    nanos_in_ = !ascii::equal_ignoring_case(value_settings().timestamp_numbers, "MILLISECONDS");
  }

  Column convert(const Column& column, Rejects& rejects) const {
    if (column.type() == Type::None) return Column::nulls(to_, column.size());
    SAMOVAR_ASSERT(column.type() == from_.type);
    if (parser_) return parser_->parse(column, rejects);
    if (printer_ && from_.type != Type::Binary) return printer_->print(column);
    if (from_.type == to_) return column;
    const auto each = [&](const auto& add) { return each_value(column, to_, from_.name, rejects, add); };
    using Out = ColumnBuilder&;
    if (!has_conversion(from_.type, to_)) {
      return each([&](std::size_t, Out) {
        return Error("there is no conversion from {} to {}; go by way of a String", name_of(from_.type), name_of(to_));
      });
    }
    switch (from_.type) {
      case Type::Number: return each([&](std::size_t row, Out out) { return add(column.values<double>()[row], out); });
      case Type::BigNumber: return each([&](std::size_t row, Out out) { return add(column.decimal(row), out); });
      case Type::Timestamp:
        return each([&](std::size_t row, Out out) { return add(column.values<Timestamp>()[row], out); });
      case Type::Boolean:
        return each([&](std::size_t row, Out out) { return add(std::int64_t{column.values<bool>()[row]}, out); });
      case Type::InternetAddress:
        return each([&](std::size_t row, Out out) { return add(internet_address::to_decimal(column.text(row)), out); });
      case Type::Binary: return each([&](std::size_t row, Out out) { return add_bytes(column.text(row), out); });
      default: return each([&](std::size_t row, Out out) { return add(column.values<std::int64_t>()[row], out); });
    }
  }

 private:
  using Outcome = std::optional<Error>;

  Outcome add(std::int64_t value, ColumnBuilder& out) const {
    switch (to_) {
      case Type::Number: out.add_number(static_cast<double>(value)); break;
      case Type::BigNumber: out.add_decimal(Decimal(value)); break;
      case Type::Boolean: out.add_boolean(value != 0); break;
      case Type::InternetAddress: out.add_text(internet_address::from_integer(value)); break;
      case Type::Timestamp:
        out.add_timestamp(nanos_in_ && from_.type != Type::Date
                              ? Timestamp{floor_div(value, kNanosPerMilli), floor_mod(value, kNanosPerMilli)}
                              : Timestamp{value, 0});
        break;
      default: out.add_integer(value);
    }
    return std::nullopt;
  }

  Outcome add(double value, ColumnBuilder& out) const {
    if (to_ == Type::Boolean) return add(std::int64_t{std::abs(value) >= 1}, out);
    if (to_ == Type::BigNumber && std::isfinite(value)) {
      out.add_decimal(Decimal::from_double(value));
      return std::nullopt;
    }
    if (!(value >= -0x1p63 && value < 0x1p63)) return out_of_range(java_string(value), to_);
    auto whole = static_cast<std::int64_t>(value);
    if (to_ == Type::Integer) {
      // Halves go up, as in Java's Math.round.
      const double rest = value - static_cast<double>(whole);
      whole += static_cast<int>(rest >= 0.5) - static_cast<int>(rest < -0.5);
    }
    return add(whole, out);
  }

  Outcome add(const Decimal& value, ColumnBuilder& out) const {
    if (to_ == Type::Boolean) return add(std::int64_t{value.sign()}, out);
    if (to_ == Type::BigNumber) {
      out.add_decimal(value);
    } else if (to_ == Type::Number) {
      out.add_number(value.to_double());
    } else {
      const auto whole = value.to_integer();
      return whole ? add(*whole, out) : out_of_range(java_string(value), to_);
    }
    return std::nullopt;
  }

  Outcome add(Timestamp value, ColumnBuilder& out) const {
    if (to_ == Type::Date || !nanos_out_) return add(value.millis, out);
    return add(Decimal(value.millis) * Decimal(kNanosPerMilli) + Decimal(value.nanos), out);
  }

  Outcome add_bytes(std::string_view bytes, ColumnBuilder& out) const {
    const auto text = text_from_binary(bytes, from_.encoding);
    if (!text) {
      return Error(
          "the bytes are not valid {}. Kettle would put U+FFFD in their place; set the field's Encoding in "
          "Select values",
          from_.encoding.empty() ? value_settings().encoding : from_.encoding);
    }
    out.add_text(*text);
    return std::nullopt;
  }

  Field from_;
  Type to_;
  std::optional<Parser> parser_;
  std::optional<Printer> printer_;
  bool nanos_in_, nanos_out_;
};

Converter::Converter(const Field& from, Type to) : kernel_(std::make_shared<const Kernel>(from, to)) {}

Column Converter::convert(const Column& column, Rejects& rejects) const { return kernel_->convert(column, rejects); }

Value Converter::convert(const Value& value) const {
  if (value.is_null()) return {};
  Rejects rejects;
  const Column converted = convert(Column::repeat(value.type(), value, 1), rejects);
  rejects.raise();
  return converted.at(0);
}

}  // namespace samovar
