#pragma once

#include <cstddef>
#include <span>

#include "value/batch.h"

namespace samovar::keyed {

/// The code that Kettle keeps in a combination's hash column: the exclusive or of the values' Java hash codes.
Column java_hashes(const Batch& in, std::span<const std::size_t> fields);

}  // namespace samovar::keyed
