#include <optional>

#include "value/binary_text.h"
#include "value/convert.h"
#include "value/date_format.h"
#include "value/default_mask.h"
#include "value/internet_address.h"
#include "value/number_format.h"
#include "value/text.h"

namespace samovar {

class Printer::Kernel {
 public:
  explicit Kernel(const Field& field) : field_(field) {
    if (is_numeric(field.type)) numbers_.emplace(printing_mask(field), symbols_of(field));
    if (is_temporal(field.type)) dates_.emplace(DateFormat::of(field));
  }

  bool leaves_unchanged() const { return field_.type == Type::String && field_.trim == Trim::None && !pads(); }

  void print(const Column& column, std::size_t row, Buffer& out) const {
    SAMOVAR_ASSERT(column.type() == field_.type);
    switch (field_.type) {
      case Type::Integer: return numbers_->print(column.values<std::int64_t>()[row], out);
      case Type::Number: return numbers_->print(column.values<double>()[row], out);
      case Type::BigNumber: return numbers_->print(column.decimal(row), out);
      case Type::Date: return dates_->print(column.values<std::int64_t>()[row], out);
      case Type::Timestamp: return dates_->print(column.values<Timestamp>()[row], out);
      case Type::Boolean: return out.append(word_for(column.values<bool>()[row]));
      case Type::String: return print_string(column.text(row), out);
      case Type::Binary: return out.append(readable_text_from_binary(column.text(row), field_.encoding));
      case Type::InternetAddress: return out.append(internet_address::print(column.text(row)));
      case Type::None: return;
    }
  }

 private:
  bool pads() const { return field_.padded && field_.length > 0; }

  std::string_view word_for(bool value) const {
    if (field_.length >= 3) return value ? "true" : "false";
    return value ? "Y" : "N";
  }

  void print_string(std::string_view value, Buffer& out) const {
    if (field_.trim != Trim::None) value = text::trimmed(value, field_.trim);
    if (pads()) return text::append_padded(value, field_.length, out);
    out.append(value);
  }

  Field field_;
  std::optional<NumberFormat> numbers_;
  std::optional<DateFormat> dates_;
};

Printer::Printer(const Field& field) try : kernel_(std::make_shared<const Kernel>(field)) {
} catch (Error& error) {
  error.in_field(field.name);
}

void Printer::print(const Column& column, std::size_t row, Buffer& out) const { kernel_->print(column, row, out); }

Column Printer::print(const Column& column) const {
  if (kernel_->leaves_unchanged() && column.type() == Type::String) return column.without_notes();
  ColumnBuilder out(Type::String, column.size());
  for (std::size_t row = 0; row < column.size(); ++row) {
    if (column.is_null(row)) {
      out.add_null();
      continue;
    }
    kernel_->print(column, row, out.text_buffer());
    out.end_text();
  }
  return out.finish();
}

std::string Printer::print(const Value& value) const {
  Buffer out;
  if (!value.is_null()) kernel_->print(Column::repeat(value.type(), value, 1), 0, out);
  return std::string(out.view());
}

}  // namespace samovar
