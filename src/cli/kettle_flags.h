#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace samovar {

/// A flag of pan or kitchen.
struct KettleFlag {
  std::string_view name;
  std::string_view help;  ///< Empty for one that the usage leaves out.
  bool is_switch = false;
};

/// A command line in Kettle's style: -name=value, /name:value or -name value.
struct KettleFlags {
  /// The flags that pan and kitchen share, then `own`.
  static std::vector<KettleFlag> common_and(std::span<const KettleFlag> own);
  /// A malformed flag is an Error. A word that is no known flag is an argument.
  static KettleFlags parse(std::span<const std::string> words, std::span<const KettleFlag> known);
  static void print_usage(std::span<const KettleFlag> known);

  /// Empty if it is absent.
  std::string value(std::string_view name) const;
  bool is_on(std::string_view name) const;

  std::map<std::string, std::string, std::less<>> values;
  std::map<std::string, std::string> parameters;
  std::vector<std::string> arguments;
};

}  // namespace samovar
