#pragma once

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "value/type.h"

namespace samovar {

enum class Trim : std::uint8_t { None, Left, Right, Both };

/// A column's name and type, and what decides how its values print and parse. Empty texts mean Kettle's defaults.
struct Field {
  std::string name;
  Type type = Type::None;
  int length = -1;
  int precision = -1;
  std::string mask;
  std::string decimal_symbol, grouping_symbol, currency_symbol;
  Trim trim = Trim::None;
  std::string encoding;  ///< Between String and Binary. Strings themselves are always UTF-8.
  std::string date_locale, time_zone;
  bool lenient_date = false;
  bool lenient_number = false;
  bool padded = false;  ///< A String prints padded to its length.
  std::string origin;   ///< The step that made it.
  std::string comments;
  // How it compares. Sort rows sets these and, as in Kettle, later steps obey them.
  bool ignore_case = false;
  bool descending = false;
  int collator_strength = -1;  ///< Below 0 for no collator.

  bool operator==(const Field&) const = default;
};

/// Whether two field names are the same, which ignores case.
bool same_name(std::string_view a, std::string_view b);

/// The fields of a row. It is immutable, and copies share one list.
class Schema {
 public:
  Schema() = default;
  /// Takes the fields as they are, even if names repeat.
  explicit Schema(std::vector<Field> fields);

  std::span<const Field> fields() const {
    return fields_ ? std::span<const Field>(*fields_) : std::span<const Field>();
  }
  std::size_t size() const { return fields().size(); }
  bool empty() const { return size() == 0; }
  const Field& operator[](std::size_t index) const { return fields()[index]; }
  auto begin() const { return fields().begin(); }
  auto end() const { return fields().end(); }
  std::vector<Field> to_vector() const { return {begin(), end()}; }

  /// The first field of that name.
  std::optional<std::size_t> find(std::string_view name) const;
  /// Like find(), but a missing field is an Error that lists the fields there are.
  std::size_t index_of(std::string_view name) const;
  std::vector<std::size_t> indexes_of(std::span<const std::string> names) const;

  /// With `added` at the end. A name that is taken becomes name_1, name_2 and so on.
  Schema plus(std::span<const Field> added) const;
  Schema plus(const Field& added) const { return plus(std::span(&added, 1)); }
  Schema replacing(std::size_t index, Field field) const;
  Schema select(std::span<const std::size_t> indexes) const;

  bool operator==(const Schema& other) const;

 private:
  std::shared_ptr<const std::vector<Field>> fields_;
};

}  // namespace samovar
