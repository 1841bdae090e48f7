#pragma once

#include <string>

namespace samovar {

/// The switches that Kettle reads from system properties, and that therefore hold for the whole process.
struct ValueSettings {
  bool empty_string_differs_from_null = false;  ///< KETTLE_EMPTY_STRING_DIFFERS_FROM_NULL
  bool lenient_numbers = false;                 ///< KETTLE_LENIENT_STRING_TO_NUMBER_CONVERSION
  /// KETTLE_DEFAULT_*_FORMAT; empty for the built-in masks.
  std::string integer_mask, number_mask, big_number_mask, date_mask, timestamp_mask;
  std::string timestamp_numbers;   ///< KETTLE_TIMESTAMP_NUMBER_CONVERSION_MODE
  std::string locale = "en_US";    ///< user.language and user.country
  std::string time_zone;           ///< user.timezone; empty for the machine's
  std::string encoding = "UTF-8";  ///< file.encoding
};

/// Changed only at start-up, before any run.
inline ValueSettings& value_settings() {
  static ValueSettings settings;
  return settings;
}

}  // namespace samovar
