#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "formats/excel/biff.h"

/// The records of an .xls workbook that is being changed.
namespace samovar::excel::biff {

struct Record {
  Id id;
  std::string data;
  bool operator==(const Record&) const = default;
};
using Records = std::vector<Record>;

/// From the Bof at `offset` to its Eof. Indexes of stream positions, which are optional and would go stale, are left
/// out.
Records read_substream(std::string_view stream, std::size_t offset);
void append_record(const Record& record, std::string& stream);
/// Reads from a record, and the Continue records after it, as from a stream.
std::string stream_at(const Records& records, Records::const_iterator record);

/// The text at `offset`, which starts with its `Length`.
template <class Length>
std::string text_in(const Record& record, std::size_t offset) {
  std::string stream;
  append_record(record, stream);
  Cursor cursor(stream);
  cursor.next();
  cursor.skip(offset);
  return cursor.read_text(cursor.read<Length>());
}

/// Adds a record after the last that has one of these ids, which are in order of preference.
void insert_after(Records& records, std::initializer_list<Id> ids, Record record);
/// The first record from `start` on that has one of these ids, or else the closing Eof.
Records::iterator first_of(Records& records, Records::iterator start, std::initializer_list<Id> ids);

}  // namespace samovar::excel::biff
