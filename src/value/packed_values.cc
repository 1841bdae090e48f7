#include "value/packed_values.h"

#include <cstdint>
#include <cstring>

namespace samovar {
namespace {

// A value starts with 0 for NULL. A text otherwise starts with its length plus one, or kLongText and its length.
constexpr unsigned char kLongText = 255;

std::size_t header_size(std::size_t length) { return length + 1 < kLongText ? 1 : 1 + sizeof(std::uint32_t); }

/// Most texts are short, and two moves that overlap cost less than a call.
inline void copy_text(std::string_view text, char* out) {
  const char* in = text.data();
  const std::size_t size = text.size();
  const auto copy_ends = [&](std::size_t bytes) {
    std::memcpy(out, in, bytes);
    std::memcpy(out + size - bytes, in + size - bytes, bytes);
  };
  if (size > 32) {
    std::memcpy(out, in, size);
  } else if (size >= 16) {
    copy_ends(16);
  } else if (size >= 8) {
    copy_ends(8);
  } else if (size >= 4) {
    copy_ends(4);
  } else {
    copy_ends(1);
    out[size / 2] = in[size / 2];
  }
}

void pack_texts(const Column& column, bool empty_as_null, char* bytes, std::span<std::size_t> cursors) {
  for (std::size_t row = 0; row < cursors.size(); ++row) {
    const std::string_view text = column.text(row);
    const auto length = static_cast<std::uint32_t>(text.size());
    const std::size_t header = header_size(length);
    char* out = bytes + cursors[row];
    cursors[row] += header + length;
    if (length == 0) {
      *out = empty_as_null || column.is_null(row) ? 0 : 1;
      continue;
    }
    *out = static_cast<char>(header == 1 ? length + 1 : kLongText);
    if (header > 1) std::memcpy(out + 1, &length, sizeof length);
    copy_text(text, out + header);
  }
}

void unpack_texts(std::span<const char*> cursors, ColumnBuilder& out) {
  for (const char*& cursor : cursors) {
    const auto header = static_cast<unsigned char>(*cursor++);
    if (header == 0) {
      out.add_null();
      continue;
    }
    std::uint32_t length = header - 1;
    if (header == kLongText) {
      std::memcpy(&length, cursor, sizeof length);
      cursor += sizeof length;
    }
    if (length <= kUnpackSlack) {
      std::memcpy(out.text_buffer().room(kUnpackSlack), cursor, kUnpackSlack);
      out.text_buffer().advance(length);
      out.end_text();
    } else {
      out.add_text({cursor, length});
    }
    cursor += length;
  }
}

template <std::size_t kWidth>
void pack_fixed(const Column& column, char* bytes, std::span<std::size_t> cursors) {
  const char* values = column.all_bytes().data();
  for (std::size_t row = 0; row < cursors.size(); ++row) {
    char* out = bytes + cursors[row];
    cursors[row] += 1 + kWidth;
    *out = column.is_null(row) ? 0 : 1;
    std::memcpy(out + 1, values + row * kWidth, kWidth);
  }
}

template <class T, void (ColumnBuilder::*kAdd)(T)>
void unpack_fixed(std::span<const char*> cursors, ColumnBuilder& out) {
  for (const char*& cursor : cursors) {
    T value;
    std::memcpy(&value, cursor + 1, sizeof value);
    *cursor == 0 ? out.add_null() : (out.*kAdd)(value);
    cursor += 1 + sizeof value;
  }
}

}  // namespace

void add_packed_sizes(const Column& column, std::span<std::size_t> sizes) {
  if (const std::size_t width = width_of(column.type())) {
    for (std::size_t& size : sizes) size += 1 + width;
    return;
  }
  for (std::size_t row = 0; row < sizes.size(); ++row) {
    const std::size_t length = column.text(row).size();
    sizes[row] += header_size(length) + length;
  }
}

void pack_values(const Column& column, bool empty_as_null, char* bytes, std::span<std::size_t> cursors) {
  switch (width_of(column.type())) {
    case 1: return pack_fixed<1>(column, bytes, cursors);
    case 8: return pack_fixed<8>(column, bytes, cursors);
    case sizeof(Timestamp): return pack_fixed<sizeof(Timestamp)>(column, bytes, cursors);
    default: return pack_texts(column, empty_as_null, bytes, cursors);
  }
}

void unpack_values(std::span<const char*> cursors, ColumnBuilder& out) {
  switch (out.type()) {
    case Type::Integer: return unpack_fixed<std::int64_t, &ColumnBuilder::add_integer>(cursors, out);
    case Type::Date: return unpack_fixed<std::int64_t, &ColumnBuilder::add_date>(cursors, out);
    case Type::Number: return unpack_fixed<double, &ColumnBuilder::add_number>(cursors, out);
    case Type::Boolean: return unpack_fixed<bool, &ColumnBuilder::add_boolean>(cursors, out);
    case Type::Timestamp: return unpack_fixed<Timestamp, &ColumnBuilder::add_timestamp>(cursors, out);
    default: return unpack_texts(cursors, out);
  }
}

}  // namespace samovar
