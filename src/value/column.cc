#include "value/column.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace samovar {
namespace {

/// Columns of NULLs stand in for every field that nothing uses, so they all lie on one block of zeros.
constexpr std::size_t kSharedRows = 1 << 20;
alignas(16) char zeros[kSharedRows * sizeof(Timestamp)];

bool has_notes(const Column& column) { return column.notes() != nullptr; }

std::vector<Column> notes_of(std::span<const Column> parts) {
  std::vector<Column> notes;
  notes.reserve(parts.size());
  for (const Column& part : parts)
    notes.push_back(has_notes(part) ? *part.notes() : Column::nulls(Type::String, part.size()));
  return notes;
}

template <class T>
T consume(std::string_view& bytes) {
  T value;
  std::memcpy(&value, bytes.data(), sizeof value);  // NOLINT(bugprone-suspicious-stringview-data-usage): sized by T
  bytes.remove_prefix(sizeof value);
  return value;
}

struct EncodedHeader {
  std::uint64_t size, validity_bytes, first_bit, data_bytes, type, has_notes, is_blank;
};

}  // namespace

Column::Column(Type type, std::size_t size, Storage storage)
    : size_(size), type_(type), storage_(std::make_shared<const Storage>(std::move(storage))) {
  data_ = storage_->data.data();
  if (data_ == nullptr) data_ = zeros;
  if (width_of(type) == 0) offsets_ = reinterpret_cast<const std::uint32_t*>(storage_->offsets.data());
  if (!storage_->validity.empty()) validity_ = reinterpret_cast<const std::uint8_t*>(storage_->validity.data());
}

Column Column::nulls(Type type, std::size_t size) {
  if (size < kSharedRows) {
    Column column;
    column.type_ = type;
    column.size_ = size;
    column.data_ = zeros;
    column.validity_ = reinterpret_cast<const std::uint8_t*>(zeros);
    if (width_of(type) == 0) column.offsets_ = reinterpret_cast<const std::uint32_t*>(zeros);
    return column;
  }
  Storage storage;
  const auto zero = [](Buffer& buffer, std::size_t bytes) { std::memset(buffer.extend(bytes), 0, bytes); };
  zero(storage.validity, (size + 7) / 8);
  zero(storage.data, size * width_of(type));
  if (width_of(type) == 0) zero(storage.offsets, (size + 1) * sizeof(std::uint32_t));
  return {type, size, std::move(storage)};
}

Column Column::repeat(Type type, const Value& value, std::size_t size) {
  if (value.is_null()) return nulls(type, size);
  ColumnBuilder builder(type);
  builder.add(value);
  const Column one = builder.finish();
  return collect(type, size, false, [&](std::size_t) { return std::pair(&one, Row{0}); });
}

/// The one copying loop behind take, gather and repeat. `locate(i)` gives the column and row of the i-th result.
template <class Locate>
Column Column::collect(Type type, std::size_t size, bool nulls, const Locate& locate) {
  ColumnBuilder builder(type, size);
  const auto copy_fixed = [&]<class T>(T zero) {
    auto* out = reinterpret_cast<T*>(builder.storage_.data.extend(size * sizeof(T)));
    for (std::size_t i = 0; i < size; ++i) {
      const auto [column, row] = locate(i);
      out[i] = row == kNoRow ? zero : reinterpret_cast<const T*>(column->data_)[row];
    }
    builder.size_ = size;
  };
  switch (width_of(type)) {
    case 1: copy_fixed(false); break;
    case 8: copy_fixed(std::int64_t{0}); break;
    case sizeof(Timestamp): copy_fixed(Timestamp{}); break;
    default: {
      // Lengths first and bytes second: both loops are simple enough for the processor to overlap their cache misses.
      auto* ends = reinterpret_cast<std::uint32_t*>(builder.storage_.offsets.extend(size * sizeof(std::uint32_t)));
      const auto starts = std::make_unique_for_overwrite<const char*[]>(size);
      std::size_t bytes = 0;
      for (std::size_t i = 0; i < size; ++i) {
        const auto [column, row] = locate(i);
        const std::string_view text = row == kNoRow ? std::string_view(zeros, zeros) : column->text(row);
        starts[i] = text.begin();
        ends[i] = static_cast<std::uint32_t>(bytes += text.size());
      }
      refuse_if_too_long(bytes);
      char* out = builder.storage_.data.extend(bytes);
      for (std::size_t i = 0, start = 0; i < size; start = ends[i++]) {
        if (ends[i] - start <= Buffer::kSlack) {
          std::memcpy(out + start, starts[i], Buffer::kSlack);
        } else {
          std::memcpy(out + start, starts[i], ends[i] - start);
        }
      }
      builder.size_ = size;
    }
  }
  for (std::size_t i = 0; nulls && i < size; ++i) {
    const auto [column, row] = locate(i);
    if (row == kNoRow || column->is_null(row)) builder.mark_null(i);
  }
  return builder.finish();
}

Column Column::take(std::span<const Row> rows) const {
  if (is_blank()) return Column::nulls(type_, rows.size());
  const bool nulls = may_have_nulls() || std::ranges::contains(rows, kNoRow);
  Column result = collect(type_, rows.size(), nulls, [&](std::size_t i) { return std::pair(this, rows[i]); });
  return notes_ ? result.with_notes(notes_->take(rows)) : result;
}

Column Column::gather(std::span<const Column> parts, std::span<const Pick> picks) {
  const Column& first = parts.front();
  if (std::ranges::all_of(parts, &Column::is_blank)) return Column::nulls(first.type_, picks.size());
  const bool nulls =
      std::ranges::any_of(parts, &Column::may_have_nulls) || std::ranges::contains(picks, kNoRow, &Pick::row);
  Column result = collect(first.type_, picks.size(), nulls,
                          [&](std::size_t i) { return std::pair(parts.data() + picks[i].part, picks[i].row); });
  return std::ranges::any_of(parts, has_notes) ? result.with_notes(gather(notes_of(parts), picks)) : result;
}

Column Column::concat(std::span<const Column> parts) {
  if (parts.size() == 1) return parts.front();
  std::size_t rows = 0, bytes = 0;
  for (const Column& part : parts) {
    SAMOVAR_ASSERT(part.type_ == parts.front().type_);
    rows += part.size_;
    bytes += part.all_bytes().size();
  }
  if (std::ranges::all_of(parts, &Column::is_blank)) return nulls(parts.front().type_, rows);
  ColumnBuilder builder(parts.front().type_, rows, bytes);
  for (const Column& part : parts) {
    if (part.offsets_ != nullptr) {
      const auto shift = static_cast<std::uint32_t>(builder.storage_.data.size() - part.offsets_[0]);
      auto* ends =
          reinterpret_cast<std::uint32_t*>(builder.storage_.offsets.extend(part.size_ * sizeof(std::uint32_t)));
      for (std::size_t row = 0; row < part.size_; ++row) ends[row] = part.offsets_[row + 1] + shift;
    }
    builder.storage_.data.append(part.all_bytes());
    for (std::size_t row = 0; part.may_have_nulls() && row < part.size_; ++row) {
      if (part.is_null(row)) builder.mark_null(builder.size_ + row);
    }
    builder.size_ += part.size_;
  }
  Column result = builder.finish();
  return std::ranges::any_of(parts, has_notes) ? result.with_notes(concat(notes_of(parts))) : result;
}

Column Column::slice(std::size_t first, std::size_t size) const {
  SAMOVAR_ASSERT(first + size <= size_);
  Column result = *this;
  result.size_ = size;
  result.first_bit_ += first;
  if (offsets_ != nullptr) {
    result.offsets_ += first;
  } else {
    result.data_ += first * width_of(type_);
  }
  return notes_ ? result.with_notes(notes_->slice(first, size)) : result;
}

std::string_view Column::all_bytes() const {
  if (offsets_ == nullptr) return {data_, size_ * width_of(type_)};
  return {data_ + offsets_[0], offsets_[size_] - offsets_[0]};
}

std::size_t Column::memory_bytes() const {
  constexpr std::size_t kOverhead = sizeof(Column) + sizeof(Storage) + 128;
  if (is_blank()) return sizeof(Column);
  return kOverhead + all_bytes().size() + (offsets_ != nullptr ? size_ * sizeof(std::uint32_t) : 0) +
         (validity_ != nullptr ? size_ / 8 : 0) + (notes_ ? notes_->memory_bytes() : 0);
}

Value Column::at(std::size_t row) const {
  if (is_null(row)) return {};
  switch (type_) {
    case Type::None: return {};
    case Type::Integer: return Value::integer(values<std::int64_t>()[row]);
    case Type::Date: return Value::date(values<std::int64_t>()[row]);
    case Type::Number: return Value::number(values<double>()[row]);
    case Type::Boolean: return Value::boolean(values<bool>()[row]);
    case Type::Timestamp: return Value::timestamp(values<Timestamp>()[row]);
    case Type::BigNumber: return Value::big_number(decimal(row));
    case Type::String:
    case Type::Binary:
    case Type::InternetAddress: return Value::text(std::string(text(row)), type_);
  }
  std::unreachable();
}

Column Column::with_notes(Column notes) const {
  SAMOVAR_ASSERT(notes.type_ == Type::String && notes.size_ == size_);
  Column result = without_notes();
  result.notes_ = std::make_shared<const Column>(std::move(notes));
  for (Row row = 0; may_have_nulls() && row < size_ && result.first_unreadable_ == kNoRow; ++row) {
    if (result.is_unreadable(row)) result.first_unreadable_ = row;
  }
  return result;
}

Column Column::without_notes() const {
  Column result = *this;
  result.notes_ = nullptr;
  result.first_unreadable_ = kNoRow;
  return result;
}

void Column::encode(Buffer& out) const {
  if (is_blank()) return out.append_raw(EncodedHeader{.size = size_, .type = std::to_underlying(type_), .is_blank = 1});
  const std::size_t validity_bytes = validity_ == nullptr ? 0 : (first_bit_ % 8 + size_ + 7) / 8;
  out.append_raw(EncodedHeader{size_, validity_bytes, first_bit_ % 8, all_bytes().size(), std::to_underlying(type_),
                               notes_ ? 1U : 0U});
  if (validity_ != nullptr) out.append({reinterpret_cast<const char*>(validity_) + first_bit_ / 8, validity_bytes});
  for (std::size_t i = 0; width_of(type_) == 0 && i <= size_; ++i) out.append_raw(offsets_[i] - offsets_[0]);
  out.append(all_bytes());
  if (notes_) notes_->encode(out);
}

Column Column::decode(std::string_view& bytes) {
  const auto header = consume<EncodedHeader>(bytes);
  const auto type = static_cast<Type>(header.type);
  if (header.is_blank != 0) return nulls(type, header.size);
  const auto fill = [&](Buffer& buffer, std::size_t count) {
    buffer.append(bytes.substr(0, count));
    bytes.remove_prefix(count);
  };
  Storage storage;
  fill(storage.validity, header.validity_bytes);
  if (width_of(type) == 0) fill(storage.offsets, (header.size + 1) * sizeof(std::uint32_t));
  fill(storage.data, header.data_bytes);
  Column column(type, header.size, std::move(storage));
  column.first_bit_ = header.first_bit;
  return header.has_notes != 0 ? column.with_notes(decode(bytes)) : column;
}

}  // namespace samovar
