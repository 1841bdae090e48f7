#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "value/batch.h"
#include "value/rejects.h"

/// Ways to put together the rows that statements take.
namespace samovar::keyed {

/// The columns of both, side by side.
Batch beside(const Batch& left, const Batch& right);
/// A batch whose fields have only a type.
Batch batch_of(std::vector<Column> columns, std::size_t rows);
/// `count` consecutive columns.
Batch columns_of(const Batch& batch, std::size_t first, std::size_t count);
Column integer_column(std::span<const std::int64_t> values);
Batch without_rejects(const Batch& batch, const Rejects& rejects);

}  // namespace samovar::keyed
