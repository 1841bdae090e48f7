#include "value/default_mask.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "value/settings.h"

namespace samovar {
namespace {

/// Databases report lengths in the millions for numbers with no declared limit.
constexpr int kMaxPaddedDigits = 1000;

std::string padding_zeros(const Field& field) {
  const int length = std::min(field.length, kMaxPaddedDigits);
  std::string zeros(length, '0');
  if (field.type == Type::Integer) return zeros;
  if (field.precision < 0) return zeros + ".00";
  return field.precision <= length ? zeros.insert(length - field.precision, ".") : zeros + '0';
}

}  // namespace

std::string default_mask(Type type) {
  const auto unless = [](const std::string& set, const char* built_in) { return set.empty() ? built_in : set; };
  const ValueSettings& settings = value_settings();
  switch (type) {
    case Type::Integer: return unless(settings.integer_mask, "####0;-####0");
    case Type::Number: return unless(settings.number_mask, "####0.0#########;-####0.0#########");
    case Type::BigNumber:
      return unless(settings.big_number_mask, "######0.0###################;-######0.0###################");
    case Type::Date: return unless(settings.date_mask, "yyyy/MM/dd HH:mm:ss.SSS");
    case Type::Timestamp: return unless(settings.timestamp_mask, "yyyy/MM/dd HH:mm:ss.SSSSSSSSS");
    default: return {};
  }
}

std::string printing_mask(const Field& field) {
  if (!field.mask.empty()) return field.mask;
  if (is_numeric(field.type) && field.length > 0) return fmt::format(" {0};-{0}", padding_zeros(field));
  return default_mask(field.type);
}

Field new_field(std::string name, Type type, int length, int precision) {
  return {.name = std::move(name),
          .type = type,
          .length = length,
          .precision = precision,
          .mask = is_numeric(type) ? default_mask(type) : "",
          .decimal_symbol = type == Type::BigNumber ? "." : ""};
}

}  // namespace samovar
