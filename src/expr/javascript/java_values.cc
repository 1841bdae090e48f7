#include "expr/javascript/java_values.h"

#include <bit>
#include <cmath>

#include <absl/container/node_hash_map.h>

#include "value/convert.h"
#include "value/internet_address.h"
#include "value/java_number.h"
#include "value/powers_of_ten.h"
#include "value/text.h"

namespace samovar::js {
namespace {

/// The hidden members that hold what a double and milliseconds cannot.
constexpr const char *kExactDigits = "$digits", *kNanos = "$nanos";

JSClassID new_class_id() {
  JSClassID id = 0;
  return JS_NewClassID(&id);
}
/// A java.util.Date keeps its milliseconds in place of a pointer.
const JSClassID kDateClass = new_class_id(), kStringClass = new_class_id();

void hide(const Handle& object, const char* name, Handle value) {
  JS_DefinePropertyValueStr(object.context(), object.get(), name, value.release(), JS_PROP_WRITABLE);
}

std::int64_t whole_number(double value, Type type) {
  if (value >= -0x1p63 && value < 0x1p63) return static_cast<std::int64_t>(value);
  if (std::isnan(value) && type == Type::Integer) return 0;
  throw Error("the script gave {}, which is not a valid {}. Kettle would store {}; set the variable to null instead",
              java_string(value), name_of(type), std::isnan(value) ? "1970-01-01" : "the nearest value that is");
}

void add_instant(Timestamp instant, ColumnBuilder& out) {
  out.type() == Type::Timestamp ? out.add_timestamp(instant) : out.add_date(instant.millis);
}

void add_number(double value, ColumnBuilder& out) {
  switch (out.type()) {
    case Type::Number: return out.add_number(value);
    case Type::Integer: return out.add_integer(whole_number(value, out.type()));
    case Type::BigNumber: return out.add_decimal(Decimal::from_double(value));
    case Type::Boolean: return out.add_boolean(value != 0 && !std::isnan(value));
    case Type::Date:
    case Type::Timestamp: return add_instant({whole_number(std::round(value), out.type()), 0}, out);
    default: throw Error("the script gave the number {}, which cannot be of type {}", value, name_of(out.type()));
  }
}

}  // namespace

/// The live java.lang.Strings. Each keeps the table alive, since the runtime frees the last ones after JavaValues.
struct JavaValues::Strings {
  struct Entry {
    JSValue object;
    std::shared_ptr<Strings> table;
  };
  using Map = absl::node_hash_map<std::string, Entry>;
  Map live;

  static void finalise(JSRuntime*, JSValue object) {
    auto* entry = static_cast<Map::value_type*>(JS_GetOpaque(object, kStringClass));
    const std::shared_ptr<Strings> table = entry->second.table;
    table->live.erase(table->live.find(entry->first));
  }
};

JavaValues::JavaValues(Interpreter& js)
    : js_(js),
      string_constructor_(js.global()["String"]),
      number_constructor_(js.global()["Number"]),
      date_constructor_(js.global()["Date"]),
      string_wrapper_class_(JS_GetClassID(string_constructor_["prototype"].get())),
      strings_(std::make_shared<Strings>()) {
  const JSClassDef date{.class_name = "JavaDate"}, string{.class_name = "JavaString", .finalizer = Strings::finalise};
  JS_NewClass(JS_GetRuntime(js.context()), kDateClass, &date);
  JS_NewClass(JS_GetRuntime(js.context()), kStringClass, &string);
}

Handle JavaValues::make(const Column& column, std::size_t row, Form form) {
  if (column.is_null(row)) return Handle::null();
  const auto number = [&](double value) {
    return form == Form::Wrapper ? wrapped(number_constructor_, js_.make(value)) : js_.make(value);
  };
  switch (column.type()) {
    case Type::String:
      if (form == Form::Java) return make_string(column.text(row));
      return form == Form::Wrapper ? wrapped(string_constructor_, js_.make(column.text(row)))
                                   : js_.make(column.text(row));
    case Type::Integer: {
      const std::int64_t value = column.values<std::int64_t>()[row];
      if (value > kMaxExactInteger || value < -kMaxExactInteger) return make_number(Decimal(value), Form::Wrapper);
      return number(static_cast<double>(value));
    }
    case Type::Number: return number(column.values<double>()[row]);
    case Type::BigNumber: return make_number(column.decimal(row), form);
    case Type::Boolean: return js_.make(column.values<bool>()[row]);
    case Type::Date: return make_date({column.values<std::int64_t>()[row], 0});
    case Type::Timestamp: return make_date(column.values<Timestamp>()[row]);
    case Type::Binary: return make_bytes(column.text(row));
    case Type::InternetAddress: return make_string(internet_address::print(column.text(row)));
    case Type::None: break;
  }
  return Handle::null();
}

Handle JavaValues::make_row(const Batch& batch, std::size_t row) {
  Handle values = js_.make_array();
  for (std::size_t field = 0; field < batch.schema().size(); ++field)
    values.set_at(field, make(batch.column(field), row, Form::Java));
  return values;
}

Handle JavaValues::wrapped(const Handle& constructor, const Handle& primitive) const {
  JSValue argument = primitive.get();
  return {js_.context(), JS_CallConstructor(js_.context(), constructor.get(), 1, &argument)};
}

Handle JavaValues::make_number(const Decimal& value, Form form) {
  if (form == Form::Java) return js_.module("java_math")["BigDecimal"]({js_.make(java_string(value))});
  const auto coefficient = value.normalised().small_coefficient();
  const bool exact = coefficient && *coefficient < kPowersOfTen[15] && *coefficient > -kPowersOfTen[15];
  if (exact && form == Form::Primitive) return js_.make(value.to_double());
  Handle wrapper = wrapped(number_constructor_, js_.make(value.to_double()));
  if (!exact) hide(wrapper, kExactDigits, js_.make(value.to_plain_string()));
  return wrapper;
}

Handle JavaValues::make_date(Timestamp instant) {
  if (date_prototype_.is_undefined()) date_prototype_ = js_.module("java_date")["prototype"];
  Handle date(js_.context(), JS_NewObjectProtoClass(js_.context(), date_prototype_.get(), kDateClass));
  set_millis(date, instant.millis);
  if (instant.nanos != 0) hide(date, kNanos, js_.make(instant.nanos));
  return date;
}

void JavaValues::set_millis(const Handle& date, std::int64_t millis) {
  if (JS_GetClassID(date.get()) != kDateClass) throw Error("{} is not a java.util.Date", shown(date.text()));
  JS_SetOpaque(date.get(), std::bit_cast<void*>(millis));
}

std::optional<Timestamp> JavaValues::instant_of(const Handle& value) const {
  if (JS_GetClassID(value.get()) == kDateClass) {
    return Timestamp{std::bit_cast<std::int64_t>(JS_GetOpaque(value.get(), kDateClass)),
                     static_cast<std::int64_t>(value[kNanos].number())};
  }
  if (!value.is_object() || JS_IsInstanceOf(js_.context(), value.get(), date_constructor_.get()) <= 0)
    return std::nullopt;
  return Timestamp{whole_number(value.number(), Type::Date), 0};
}

Handle JavaValues::make_string(std::string_view text) {
  if (string_prototype_.is_undefined()) string_prototype_ = js_.module("java_string")["prototype"];
  if (const auto found = strings_->live.find(text); found != strings_->live.end())
    return Handle::borrowed(js_.context(), found->second.object);
  Handle object(js_.context(), JS_NewObjectProtoClass(js_.context(), string_prototype_.get(), kStringClass));
  JS_SetOpaque(object.get(), &*strings_->live.emplace(text, Strings::Entry{object.get(), strings_}).first);
  hide(object, "$text", js_.make(text));
  return object;
}

Handle JavaValues::make_bytes(std::string_view bytes) {
  const auto* data = reinterpret_cast<const std::uint8_t*>(bytes.data());
  return wrapped(js_.global()["Int8Array"], {js_.context(), JS_NewArrayBufferCopy(js_.context(), data, bytes.size())});
}

std::string JavaValues::bytes_of(const Handle& array) {
  std::string bytes(array.size(), '\0');
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    std::int32_t byte = 0;
    if (JS_ToInt32(array.context(), &byte, array.at(i).get()) < 0) raise_pending(array.context());
    bytes[i] = static_cast<char>(byte);
  }
  return bytes;
}

void JavaValues::add(const Handle& value, ColumnBuilder& out) {
  if (value.is_object()) return add_object(value, out);
  if (value.is_null() || (value.is_undefined() && out.type() != Type::String)) return out.add_null();
  if (out.type() == Type::String) return out.add_text(Utf8(value).view());
  if (value.is_number() || value.is_boolean()) return add_number(value.number(), out);
  add_text(Utf8(value).view(), out);
}

void JavaValues::add_object(const Handle& value, ColumnBuilder& out) {
  if (out.type() == Type::String && JS_GetClassID(value.get()) == string_wrapper_class_)
    return out.add_text(Utf8(value).view());
  if (out.type() != Type::String) {
    if (const auto instant = instant_of(value))
      return is_temporal(out.type()) ? add_instant(*instant, out)
                                     : add_number(static_cast<double>(instant->millis), out);
  }
  // Library objects say themselves what they are worth in a field of that type.
  if (!value["$toField"].is_undefined()) return add(value.invoke("$toField", {js_.make(name_of(out.type()))}), out);
  if (const Handle digits = value[kExactDigits]; digits.is_string()) return add_text(digits.text(), out);
  if (out.type() == Type::String) return out.add_text(Utf8(value).view());
  if (out.type() == Type::Binary && value["BYTES_PER_ELEMENT"].is_number()) return out.add_text(bytes_of(value));
  const Handle primitive = value.invoke("valueOf");
  add(primitive.is_object() ? js_.make(value.text()) : primitive, out);
}

void JavaValues::add_text(std::string_view text, ColumnBuilder& out) const {
  const std::string_view trimmed = text::trimmed(text);
  if (out.type() == Type::Number) {
    if (const auto number = parse_java_double(trimmed)) return out.add_number(*number);
  } else if (is_numeric(out.type())) {
    const auto number = Decimal::parse(trimmed);
    if (number && out.type() == Type::BigNumber) return out.add_decimal(*number);
    if (const auto whole = number ? number->to_integer() : std::nullopt) return out.add_integer(*whole);
  } else if (Parser({.type = out.type()}).parse(text, out)) {
    return;
  } else if (const auto millis = parse_java_double(trimmed); millis && is_temporal(out.type())) {
    return add_number(*millis, out);
  }
  throw Error("the script gave the text {}, which is not a valid {}", shown(text), name_of(out.type()));
}

}  // namespace samovar::js
