#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "value/batch.h"

namespace samovar {

/// An Integer column of `count` numbers from `first` up.
Column counting_column(std::int64_t first, std::size_t count);
Column integer_column(std::span<const Row> numbers);

/// The rows with one more field, their positions, by which a sort can bring them back into order.
Batch with_positions(const Batch& batch);
/// The sort keys for that.
Column position_keys(const Batch& with_positions);
/// The rows without the fields that were added after those of `schema`.
Batch leading_columns(const Batch& batch, const Schema& schema);

}  // namespace samovar
