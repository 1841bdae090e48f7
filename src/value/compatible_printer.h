#pragma once

#include "value/convert.h"

namespace samovar {

/// Writes values as Kettle does to match them with texts: Integers, Numbers and Dates as Java prints them, whatever
/// their masks.
class CompatiblePrinter {
 public:
  explicit CompatiblePrinter(const Field& field);
  /// A String column, in which NULL stays NULL.
  Column print(const Column& values) const;

 private:
  Printer printer_;
};

}  // namespace samovar
