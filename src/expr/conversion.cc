#include "expr/conversion.h"

#include "expr/compiled.h"
#include "expr/function.h"
#include "value/compatible_printer.h"
#include "value/convert.h"
#include "value/date_format.h"
#include "value/java_number.h"

namespace samovar::expr {
namespace {

template <Type kType>
Printer printer_for(std::string_view mask) {
  return Printer(Field{.type = kType, .mask = std::string(mask)});
}

DateFormat lenient_format(std::string_view mask) { return DateFormat(mask, {.lenient = true}); }

const Printer& printer_of(Type type, std::string_view mask) {
  if (type == Type::Integer) return compiled<printer_for<Type::Integer>>(mask);
  if (type == Type::Number) return compiled<printer_for<Type::Number>>(mask);
  return type == Type::BigNumber ? compiled<printer_for<Type::BigNumber>>(mask)
                                 : compiled<printer_for<Type::Date>>(mask);
}

void append_integer(std::int64_t value, Buffer& out) noexcept { out.append(fmt::format_int(value).c_str()); }

void append_timestamp(Timestamp value, Buffer& out) {
  format_date(value.millis, "yyyy-MM-dd HH:mm:ss.SSS", out);
  out.append(fmt::format("{:06}", value.nanos));
  while (out.view().ends_with('0') && !out.view().ends_with(".0")) out.truncate(out.size() - 1);
}

}  // namespace

Expr converted(const Operand& operand, Type to) {
  const Field& from = operand.field;
  if (from.type == Type::None) return null(to);
  if (to == Type::String) {
    if (from.type == Type::String && from.trim == Trim::None && !from.padded) return operand.value;
    const auto print = [printer = Printer(from)](std::span<const Column> arguments, std::size_t, Rejects&) {
      return printer.print(arguments[0]);
    };
    return apply(print, to, {operand.value}, false);
  }
  if (from.type == to) return operand.value;
  const auto convert = [converter = Converter(from, to)](std::span<const Column> arguments, std::size_t,
                                                         Rejects& rejects) {
    return converter.convert(arguments[0], rejects);
  };
  return apply(convert, to, {operand.value}, from.type != Type::Integer || !is_numeric(to));
}

Expr converted(const Expr& value, Type to) { return converted({Field{.type = value.type()}, value}, to); }

Expr java_text(const Expr& value) {
  switch (value.type()) {
    case Type::Integer: return call(append_integer, {value});
    case Type::Number: return call([](double number) noexcept { return java_string(number); }, {value});
    case Type::BigNumber: return call([](const Decimal& number) noexcept { return java_string(number); }, {value});
    case Type::Boolean: return call([](bool truth) noexcept { return Text(truth ? "true" : "false"); }, {value});
    case Type::Date: return formatted(value, string("EEE MMM dd HH:mm:ss zzz yyyy"));
    case Type::Timestamp: return call(append_timestamp, {value});
    default: return converted(value, Type::String);
  }
}

Expr plain_text(const Operand& operand) {
  if (operand.field.type == Type::String || operand.field.type == Type::None) return converted(operand, Type::String);
  const auto print = [printer = CompatiblePrinter(operand.field)](std::span<const Column> arguments, std::size_t,
                                                                  Rejects&) { return printer.print(arguments[0]); };
  return apply(print, Type::String, {operand.value}, false);
}

void format_date(std::int64_t millis, std::string_view mask, Buffer& out) {
  compiled<lenient_format>(mask).print(millis, out);
}

std::int64_t parse_date(std::string_view text, std::string_view mask) {
  const auto date = compiled<lenient_format>(mask).parse(text);
  if (!date) throw Error("{} is not a date in the mask {}", shown(text), shown(mask));
  return date->millis;
}

Expr formatted(const Expr& value, const Expr& mask) {
  const auto kernel = [](std::span<const Column> arguments, std::size_t rows, Rejects& rejects) {
    const Column values = broadcast(arguments[0], rows);
    const Cells<Text> masks(arguments[1]);
    ColumnBuilder out(Type::String, rows);
    for (std::size_t row = 0; row < rows; ++row) {
      try {
        if (values.is_null(row) || masks.is_null(row)) {
          out.add_null();
        } else {
          printer_of(values.type(), masks[row]).print(values, row, out.text_buffer());
          out.end_text();
        }
      } catch (Error& error) {
        out.add_null();
        rejects.add(row, std::move(error));
      }
    }
    return out.finish();
  };
  return apply(kernel, Type::String, {value.type() == Type::Timestamp ? converted(value, Type::Date) : value, mask});
}

}  // namespace samovar::expr
