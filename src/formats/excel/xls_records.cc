#include "formats/excel/xls_records.h"

#include <algorithm>

namespace samovar::excel::biff {

Records read_substream(std::string_view stream, std::size_t offset) {
  Records records;
  Cursor cursor(stream, offset);
  int depth = 0;
  do {
    const Id id = cursor.next();
    if (id == Id::Bof) ++depth;
    if (depth == 0) throw damaged();
    if (id == Id::Eof) --depth;
    if (id != Id::Index && id != Id::DbCell && id != Id::ExtSst) records.push_back({id, std::string(cursor.rest())});
  } while (depth > 0);
  return records;
}

void append_record(const Record& record, std::string& stream) {
  if (record.data.size() > kMaxRecordBytes) throw Error("a formula, link or format is too long for .xls. Write .xlsx");
  stream.append(pack<Id, U16>(record.id, record.data.size())).append(record.data);
}

std::string stream_at(const Records& records, Records::const_iterator record) {
  std::string stream;
  do {
    append_record(*record++, stream);
  } while (record != records.end() && record->id == Id::Continue);
  return stream;
}

void insert_after(Records& records, std::initializer_list<Id> ids, Record record) {
  for (const Id id : ids) {
    auto place = std::ranges::find_last(records, id, &Record::id).begin();
    if (place == records.end()) continue;
    while ((++place)->id == Id::Continue) {
    }
    records.insert(place, std::move(record));
    return;
  }
  throw damaged();
}

Records::iterator first_of(Records& records, Records::iterator start, std::initializer_list<Id> ids) {
  return std::ranges::find_first_of(std::ranges::subrange(start, records.end() - 1), ids, {}, &Record::id);
}

}  // namespace samovar::excel::biff
