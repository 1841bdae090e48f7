#pragma once

#include <cstddef>
#include <span>

#include "value/column.h"

/// Values laid out row by row, for keys and sorts. Each function handles one column, with a cursor for each row. A
/// packed value tells its own length, and the same stored value always packs to the same bytes.
namespace samovar {

/// unpack_values() may read this far past a value.
constexpr std::size_t kUnpackSlack = 32;

void add_packed_sizes(const Column& column, std::span<std::size_t> sizes);
/// With `empty_as_null`, an empty text packs as NULL does.
void pack_values(const Column& column, bool empty_as_null, char* bytes, std::span<std::size_t> cursors);
void unpack_values(std::span<const char*> cursors, ColumnBuilder& out);

}  // namespace samovar
