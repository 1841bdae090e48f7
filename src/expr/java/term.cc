#include "expr/java/term.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "expr/conversion.h"
#include "expr/function.h"
#include "value/java_number.h"
#include "value/text.h"

namespace samovar::expr::java {
namespace {

using Integer = std::int64_t;

struct Primitive {
  Text name, box;
};
/// The numbers come first, from narrow to wide.
constexpr auto kPrimitives = std::to_array<Primitive>({{"byte", "Byte"},
                                                       {"short", "Short"},
                                                       {"char", "Character"},
                                                       {"int", "Integer"},
                                                       {"long", "Long"},
                                                       {"float", "Float"},
                                                       {"double", "Double"},
                                                       {"boolean", "Boolean"}});

std::ptrdiff_t rank_of(Text type) {
  return std::ranges::find(kPrimitives, unboxed(type), &Primitive::name) - kPrimitives.begin();
}

template <class Narrow>
Integer wrapped(Integer value) noexcept {
  return static_cast<Narrow>(value);
}

template <class Narrow>
Integer saturated(double value) noexcept {
  using Limits = std::numeric_limits<Narrow>;
  if (std::isnan(value)) return 0;
  if (value >= static_cast<double>(Limits::max())) return Limits::max();
  return value <= static_cast<double>(Limits::min()) ? Limits::min() : static_cast<Narrow>(value);
}

Expr number_as(Expr value, Text from, Text to) {
  if (from == to) return value;
  if (!is_integral(to)) {
    value = converted(value, Type::Number);
    return to == "float" ? call([](double x) noexcept -> double { return static_cast<float>(x); }, {value}) : value;
  }
  if (!is_integral(from))
    value = to == "long" ? call(saturated<Integer>, {value}) : call(saturated<std::int32_t>, {value});
  if (to == "long") return value;
  if (to == "int") return from == "long" ? call(wrapped<std::int32_t>, {value}) : value;
  return call(to == "char" ? wrapped<char16_t> : to == "short" ? wrapped<std::int16_t> : wrapped<std::int8_t>, {value});
}

bool is_subclass(Text type, Text of) { return type == of || (type == "Timestamp" && of == "Date"); }

}  // namespace

const Expr& Term::value() const {
  if (parts.size() != 1) throw Error("a {} is not supported there; call one of its methods", type);
  return parts.front();
}

Text class_of(Type type) {
  switch (type) {
    case Type::Integer: return "Long";
    case Type::Number: return "Double";
    case Type::BigNumber: return "BigDecimal";
    case Type::Binary: return "byte[]";
    case Type::InternetAddress: return "InetAddress";
    case Type::None: return "null";
    default: return name_of(type);
  }
}

Type storage_of(Text type) {
  if (is_arithmetic(type)) return is_integral(type) ? Type::Integer : Type::Number;
  for (const Type known : {Type::String, Type::Boolean, Type::BigNumber, Type::Date, Type::Timestamp, Type::Binary,
                           Type::InternetAddress}) {
    if (class_of(known) == boxed(type)) return known;
  }
  return Type::None;
}

bool is_primitive(Text type) { return std::ranges::contains(kPrimitives, type, &Primitive::name); }

Text unboxed(Text type) {
  const auto* const found = std::ranges::find(kPrimitives, type, &Primitive::box);
  return found == kPrimitives.end() ? type : found->name;
}

Text boxed(Text type) { return is_primitive(type) ? kPrimitives[rank_of(type)].box : type; }
bool is_arithmetic(Text type) { return rank_of(type) <= rank_of("double"); }
bool is_integral(Text type) { return rank_of(type) <= rank_of("long"); }
Text promoted(Text a, Text b) { return kPrimitives[std::max({rank_of(a), rank_of(b), rank_of("int")})].name; }

Expr not_null(const Term& term) {
  if (is_primitive(term.type)) return term.value();
  return required(term.value(),
                  fmt::format("a {} is null where a value is needed; test it with != null first", term.type));
}

std::optional<Term> assigned(const Term& term, Text type) {
  if (term.type == type) return term;
  if (term.type == "null" && !is_primitive(type) && storage_of(type) != Type::None)
    return Term(type, null(storage_of(type)));
  if (is_subclass(boxed(term.type), type)) return Term(type, converted(term.value(), storage_of(type)));
  if (!is_primitive(type)) return std::nullopt;
  const bool widens = is_arithmetic(type) && type != "char" && rank_of(term.type) < rank_of(type);
  if (!widens && unboxed(term.type) != type) return std::nullopt;
  return Term(type, number_as(not_null(term), unboxed(term.type), type));
}

Term cast(const Term& term, Text type) {
  if (type == "Object") return {boxed(term.type), term.parts, term.items};
  if (auto same = assigned(term, type)) return *std::move(same);
  if (!is_primitive(type) || !is_arithmetic(type) || !is_arithmetic(term.type))
    throw Error("a {} cannot be used as a {}", term.type, type);
  return {type, number_as(not_null(term), unboxed(term.type), type)};
}

Expr string_of(const Term& term) {
  if (storage_of(term.type) == Type::None && term.type != "null" && term.type != "StringBuilder" &&
      term.type != "UUID" && term.type != "Number") {
    throw Error("the text of a {} is not supported", term.type);
  }
  Expr text = java_text(term.value());
  if (unboxed(term.type) == "char") {
    text = call([](Integer unit) noexcept { return text::from_utf16(std::u16string(1, static_cast<char16_t>(unit))); },
                {term.value()});
  } else if (unboxed(term.type) == "float") {
    const auto shortest = [](double x) noexcept {
      return parse_java_double(fmt::to_string(static_cast<float>(x))).value_or(x);
    };
    text = java_text(call(shortest, {term.value()}));
  } else if (term.type == "Number") {
    text = call([](const Decimal& x) noexcept { return x.normalised().to_plain_string(); }, {term.value()});
  }
  return is_primitive(term.type) ? text : coalesce(text, string("null"));
}

}  // namespace samovar::expr::java
