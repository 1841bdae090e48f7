#include "formats/excel/xls_globals.h"

#include <algorithm>
#include <ranges>

namespace samovar::excel::biff {
namespace {

constexpr U16 kFirstCustomFormat = 164, kAutomaticColour = 0x7FFF;
constexpr std::size_t kMaxStyles = 4000, kLinkBytes = 6;

// The offsets of fields in an Xf record, and in a Font record.
constexpr std::size_t kXfFont = 0, kXfFormat = 2, kXfFlags = 4, kXfAlignment = 6, kXfRotation = 7, kXfOverrides = 9,
                      kXfPattern = 17, kXfColours = 18;
constexpr std::size_t kFontColour = 4, kFontUnderline = 10;

Record font_record(const Font& font) {
  return {Id::Font,
          pack<U16, U16, U16, U16, U16, Underline, U8, U16>(font.points * 20, font.italic ? 2 : 0,
                                                            font.colour != kNoColour ? font.colour : kAutomaticColour,
                                                            font.bold ? 700 : 400, 0, font.underline, 0, 0) +
              Text(font.name).packed<U8>()};
}

Record plain_style(bool is_named_style) {
  return {Id::Xf, pack<U16, U16, U16, U32, U32, U32, U16>(0, 0, is_named_style ? 0xFFF5 : 1, 0x20, 0, 0, 0x20C0)};
}

bool is_own_book(const Record& book) { return book.data.size() == 4 && get<U16>(book.data, 2) == 0x0401; }

auto with_id(auto& records, Id id) {
  return std::views::filter(records, [id](const Record& record) { return record.id == id; });
}

}  // namespace

Globals::Globals()
    : records{{Id::Bof, pack<U16, U16, U16, U16, U32, U32>(kVersion, 0x0005, 0x0DBB, 0x07CC, 0, 6)},
              {Id::CodePage, pack<U16>(1200)},
              {Id::Window1,
               pack<U16, U16, U16, U16, U16, U16, U16, U16, U16>(360, 270, 18'000, 12'000, 0x38, 0, 0, 1, 600)},
              {Id::Date1904, pack<U16>(0)}} {
  records.insert(records.end(), 4, font_record({}));
  records.insert(records.end(), 15, plain_style(true));
  records.push_back(plain_style(false));
  records.push_back({Id::Style, pack<U16, U8, U8>(0x8000, 0, 0xFF)});
  records.push_back({Id::Sst, pack<U32, U32>(0, 0)});
  records.push_back({Id::Eof, ""});
  last_strings_.push_back(*last_string_record());
}

Globals::Globals(Records stored) : records(std::move(stored)) {
  // Without it, Excel calculates the formulas when it opens the workbook.
  std::erase_if(records, [](const Record& record) { return record.id == Id::RecalcId; });
  auto table = first_of(records, records.begin(), {Id::Sst});
  if (table->id != Id::Sst) table = records.insert(table, {Id::Sst, pack<U32, U32>(0, 0)});
  const std::string stream = stream_at(records, table);
  Cursor cursor(stream);
  cursor.next();
  stored_strings_ = read_shared_strings(cursor).size();
  if (!cursor.rest().empty() || cursor.continues()) throw damaged();
  last_strings_.push_back(*last_string_record());
}

Records::iterator Globals::last_string_record() {
  auto last = std::ranges::find(records, Id::Sst, &Record::id);
  while (last[1].id == Id::Continue) ++last;
  return last;
}

Record& Globals::at(Id id, std::size_t index) {
  for (Record& record : with_id(records, id)) {
    if (index-- == 0) return record;
  }
  throw damaged();
}

std::size_t Globals::count(Id id) const { return std::ranges::count(records, id, &Record::id); }

U32 Globals::add_string(std::string_view text) {
  ++string_uses_;
  const auto [entry, is_new] = string_indexes_.try_emplace(text, stored_strings_ + string_indexes_.size());
  if (!is_new) return entry->second;

  // A string may go on in the next record, but not within its header or a character.
  constexpr std::size_t kHeaderAndPair = 7;
  const Text packed(text);
  if (last_strings_.back().data.size() + kHeaderAndPair > kMaxRecordBytes) {
    last_strings_.push_back({Id::Continue, ""});
  }
  last_strings_.back().data += pack<U16, U8>(packed.length(), packed.wide);
  for (std::string_view rest = packed.bytes;; last_strings_.push_back({Id::Continue, pack<U8>(packed.wide)})) {
    std::size_t size = std::min(rest.size(), kMaxRecordBytes - last_strings_.back().data.size());
    if (packed.wide) {
      size -= size % 2;
      if ((get<U16>(rest, size - 2) & 0xFC00) == 0xD800) size -= 2;
    }
    last_strings_.back().data += rest.substr(0, size);
    rest.remove_prefix(size);
    if (rest.empty()) return entry->second;
  }
}

void Globals::store_strings() {
  records.insert(records.erase(last_string_record()), std::move_iterator(last_strings_.begin()),
                 std::move_iterator(last_strings_.end()));
  std::string& counts = at(Id::Sst).data;
  set<U32>(counts, 0, get<U32>(counts, 0) + string_uses_);
  set<U32>(counts, 4, stored_strings_ + string_indexes_.size());
}

StyleId Globals::default_style() const {
  auto styles = with_id(records, Id::Xf);
  const auto is_for_cells = [](const Record& style) { return (get<U16>(style.data, kXfFlags) & 4) == 0; };
  return std::ranges::distance(styles.begin(), std::ranges::find_if(styles, is_for_cells));
}

std::size_t Globals::intern(Record record) {
  auto others = with_id(records, record.id);
  const auto found = std::ranges::find(others, record);
  const std::size_t index = std::ranges::distance(others.begin(), found);
  if (found != others.end()) return index;
  if (index >= kMaxStyles) throw Error("an .xls workbook holds at most {} styles. Write .xlsx", kMaxStyles);
  const Id id = record.id;
  insert_after(records, {id}, std::move(record));
  return index;
}

U16 Globals::format_id(const std::string& code) {
  if (code == "General") return 0;
  U16 id = kFirstCustomFormat;
  for (const Record& format : with_id(records, Id::Format)) {
    if (text_in<U16>(format, 2) == code) return get<U16>(format.data, 0);
    id = std::max<U16>(id, get<U16>(format.data, 0) + 1);
  }
  insert_after(records, {Id::Format, Id::Font}, {Id::Format, pack<U16>(id) + Text(code).packed<U16>()});
  return id;
}

U16 Globals::font_id(U16 base, const StyleChange& change) {
  constexpr U16 kSkippedId = 4;
  Record font = change.font ? font_record(*change.font) : at(Id::Font, base > kSkippedId ? base - 1 : base);
  if (change.as_link) {
    set<U16>(font.data, kFontColour, kBlue);
    set<Underline>(font.data, kFontUnderline, Underline::Single);
  }
  const std::size_t index = intern(std::move(font));
  return index < kSkippedId ? index : index + 1;
}

StyleId Globals::derive_style(StyleId base, const StyleChange& change) {
  std::string style = at(Id::Xf, base).data;
  const auto replace_bits = [&](std::size_t offset, U8 mask, U8 bits) {
    set<U8>(style, offset, (get<U8>(style, offset) & ~mask) | bits);
  };
  if (!change.number_format.empty()) set<U16>(style, kXfFormat, format_id(change.number_format));
  if (change.font || change.as_link) set<U16>(style, kXfFont, font_id(get<U16>(style, kXfFont), change));
  if (change.alignment != Alignment::General) replace_bits(kXfAlignment, 0x07, std::to_underlying(change.alignment));
  if (change.rotation != 0) set<U8>(style, kXfRotation, change.rotation);
  if (change.fill != kNoColour) {
    replace_bits(kXfPattern, 0xFC, 0x04);  // Solid.
    replace_bits(kXfColours, 0x7F, change.fill);
  }
  if ((get<U16>(style, kXfFlags) & 4) != 0) set<U16>(style, kXfFlags, 1);  // From a named style to a cell's.
  replace_bits(kXfPattern, 0x02, 0);                                       // The copy has no XfExt record.
  set<U8>(style, kXfOverrides, 0xFC);
  return intern({Id::Xf, std::move(style)});
}

void Globals::add_sheet(const std::string& name) {
  insert_after(records, {Id::BoundSheet, Id::Style, Id::Xf},
               {Id::BoundSheet, pack<U32, U16>(0, 0) + Text(name).packed<U8>()});
  const std::size_t sheets = count(Id::BoundSheet);
  for (Record& record : records) {
    if (record.id == Id::SupBook && is_own_book(record)) set<U16>(record.data, 0, sheets);
    if (record.id != Id::TabId) continue;
    U16 last = 0;
    for (std::size_t at = 0; at < record.data.size(); at += 2) last = std::max(last, get<U16>(record.data, at));
    record.data += pack<U16>(last + 1);
  }
}

std::size_t Globals::own_book() const {
  auto books = with_id(records, Id::SupBook);
  return std::ranges::distance(books.begin(), std::ranges::find_if(books, is_own_book));
}

std::vector<bool> Globals::links_to(std::size_t sheet) const {
  std::vector<bool> links;
  const auto table = std::ranges::find(records, Id::ExternSheet, &Record::id);
  if (table == records.end()) return links;
  const std::string stream = stream_at(records, table);
  Cursor cursor(stream);
  cursor.next();
  const std::size_t own = own_book();
  for (U16 left = cursor.read<U16>(); left > 0; --left) {
    const U16 book = cursor.read<U16>(), first = cursor.read<U16>(), last = cursor.read<U16>();
    links.push_back(book == own && first == sheet && last == sheet);
  }
  return links;
}

U16 Globals::link_to(std::size_t sheet) {
  const std::vector<bool> links = links_to(sheet);
  if (const auto found = std::ranges::find(links, true); found != links.end()) return found - links.begin();
  const auto place = [&] {
    return first_of(records, records.begin(), {Id::ExternSheet, Id::Lbl, Id::MsoDrawingGroup, Id::Sst});
  };
  if (own_book() == count(Id::SupBook))
    records.insert(place(), {Id::SupBook, pack<U16, U16>(count(Id::BoundSheet), 0x0401)});
  if (count(Id::ExternSheet) == 0) records.insert(place(), {Id::ExternSheet, pack<U16>(0)});
  std::string& table = at(Id::ExternSheet).data;
  if (table.size() + kLinkBytes > kMaxRecordBytes) throw Error("the .xls workbook refers to too many sheets");
  table += pack<U16, U16, U16>(own_book(), sheet, sheet);
  set<U16>(table, 0, links.size() + 1);
  return links.size();
}

}  // namespace samovar::excel::biff
