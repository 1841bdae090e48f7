#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "value/batch.h"
#include "value/convert.h"

namespace samovar {

/// Shows the values of a batch as Kettle's log does.
class RowPrinter {
 public:
  explicit RowPrinter(const Batch& batch) : batch_(batch) {
    for (const Field& field : batch.schema()) printers_.emplace_back(field);
  }

  /// A cell that could not be read is an Error.
  std::string value(std::size_t row, std::size_t index) const {
    const Column& column = batch_.columns()[index];
    if (column.is_unreadable(row)) batch_.slice(row, 1).column(index);
    const Value value = column.at(row);
    return value.is_null() ? "null" : printers_[index].print(value);
  }

  std::string whole_row(std::size_t row) const {
    std::string text;
    for (std::size_t i = 0; i < printers_.size(); ++i) text += (i == 0 ? "[" : ", [") + value(row, i) + "]";
    return text;
  }

 private:
  Batch batch_;
  std::vector<Printer> printers_;
};

}  // namespace samovar
