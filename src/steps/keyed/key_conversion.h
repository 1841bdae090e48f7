#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "steps/keyed/table_key.h"
#include "value/convert.h"

namespace samovar::keyed {

enum class KeyConversion : std::uint8_t {
  None,
  ByMask,  ///< To the column's type, by the field's mask.
  /// The same, and a Date whose mask shows no time loses its time of day.
  AsShown,
};

/// The fields that a lookup's conditions name, converted as Kettle does before it compares them.
class ConvertedKeys {
 public:
  ConvertedKeys(const Target& target, const Schema& in, std::span<const KeyCondition> conditions,
                KeyConversion conversion);

  /// The same conditions, without BETWEEN, on the fields of schema().
  std::span<const KeyCondition> conditions() const { return conditions_; }
  const Schema& schema() const { return schema_; }
  Batch convert(const Batch& in, Rejects& rejects) const;

 private:
  struct Source {
    std::size_t field;
    std::optional<Converter> converter;
    bool drops_time = false;
  };

  std::vector<KeyCondition> conditions_;
  std::vector<Source> sources_;
  Schema schema_;
};

}  // namespace samovar::keyed
