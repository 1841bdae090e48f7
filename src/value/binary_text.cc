#include "value/binary_text.h"

#include <simdutf.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include "base/error.h"
#include "value/settings.h"

namespace samovar {
namespace {

std::string encoding_or_default(std::string_view encoding) {
  return encoding.empty() ? value_settings().encoding : std::string(encoding);
}

icu::LocalUConverterPointer open_converter(std::string_view encoding, bool strict) {
  UErrorCode status = U_ZERO_ERROR;
  icu::LocalUConverterPointer converter(ucnv_open(encoding_or_default(encoding).c_str(), &status));
  if (U_FAILURE(status) != 0)
    throw Error("{} is not an encoding; use a name such as UTF-8 or windows-1252",
                shown(encoding_or_default(encoding)));
  if (strict) {
    ucnv_setToUCallBack(converter.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
    ucnv_setFromUCallBack(converter.getAlias(), UCNV_FROM_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
  }
  return converter;
}

std::optional<std::string> decode_binary(std::string_view bytes, std::string_view encoding, bool strict) {
  if (bytes.empty() || (encoding_or_default(encoding) == "UTF-8" && simdutf::validate_utf8(bytes.data(), bytes.size())))
    return std::string(bytes);
  UErrorCode status = U_ZERO_ERROR;
  const icu::UnicodeString units(bytes.data(), static_cast<std::int32_t>(bytes.size()),
                                 open_converter(encoding, strict).getAlias(), status);
  if (U_FAILURE(status) != 0) return std::nullopt;
  std::string text;
  return units.toUTF8String(text);
}

}  // namespace

std::optional<std::string> binary_from_text(std::string_view text, std::string_view encoding) {
  if (encoding_or_default(encoding) == "UTF-8") return std::string(text);
  const auto converter = open_converter(encoding, true);
  const auto units = icu::UnicodeString::fromUTF8(text);
  std::string bytes(UCNV_GET_MAX_BYTES_FOR_STRING(units.length(), ucnv_getMaxCharSize(converter.getAlias())), '\0');
  UErrorCode status = U_ZERO_ERROR;
  const std::int32_t size =
      units.extract(bytes.data(), static_cast<std::int32_t>(bytes.size()), converter.getAlias(), status);
  if (U_FAILURE(status) != 0) return std::nullopt;
  bytes.resize(size);
  return bytes;
}

std::optional<std::string> text_from_binary(std::string_view bytes, std::string_view encoding) {
  return decode_binary(bytes, encoding, true);
}

std::string readable_text_from_binary(std::string_view bytes, std::string_view encoding) {
  return decode_binary(bytes, encoding, false).value_or("");
}

}  // namespace samovar
