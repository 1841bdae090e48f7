#include "formats/excel/biff.h"

#include <simdutf.h>

#include <algorithm>

namespace samovar::excel::biff {
namespace {

constexpr U8 kWide = 0x01, kHasPhonetics = 0x04, kHasRuns = 0x08;

std::u16string utf16_of(std::string_view utf8) {
  std::u16string units(utf8.size(), u'\0');
  units.resize(simdutf::convert_utf8_to_utf16le(utf8.data(), utf8.size(), units.data()));
  if (units.empty() && !utf8.empty()) throw Error("the text {} is not valid Unicode", shown(utf8));
  return units;
}

std::string bytes_of(const std::u16string& units) {
  return {reinterpret_cast<const char*>(units.data()), units.size() * 2};
}

}  // namespace

Error damaged() { return Error("the workbook is damaged or was not copied whole: an .xls record is cut short"); }

std::string& workbook_stream(CompoundEntry& container) {
  CompoundEntry* stream = container.find("Workbook");
  if (stream == nullptr) stream = container.find("Book");
  if (stream == nullptr) throw Error("the file is an Office document, but not a workbook");
  Cursor records(stream->bytes);
  if (records.next() != Id::Bof || records.read<U16>() != kVersion) {
    throw Error("the workbook is in the format of Excel 95 or earlier. Save it as .xlsx, or as .xls for Excel 97");
  }
  return stream->bytes;
}

Text::Text(std::string_view utf8) {
  const std::u16string units = utf16_of(utf8);
  wide = std::ranges::any_of(units, [](char16_t unit) { return unit > 0xFF; });
  bytes = wide ? bytes_of(units) : std::string(units.begin(), units.end());
}

std::string utf16_bytes(std::string_view utf8) { return bytes_of(utf16_of(utf8)); }

Id Cursor::next() {
  const Id id = get<Id>(stream_, end_);
  at_ = end_ + kHeaderBytes;
  end_ = at_ + get<U16>(stream_, end_ + 2);
  if (end_ > stream_.size()) throw damaged();
  return id;
}

bool Cursor::continues() const { return end_ < stream_.size() && get<Id>(stream_, end_) == Id::Continue; }

void Cursor::enter_continuation() {
  if (next() != Id::Continue) throw damaged();
}

void Cursor::skip(std::size_t bytes) {
  while (bytes > end_ - at_) {
    bytes -= end_ - at_;
    enter_continuation();
  }
  at_ += bytes;
}

std::string Cursor::read_text(std::size_t length) {
  if (length == 0 && at_ == end_ && !continues()) return {};
  U8 flags = read<U8>();
  std::size_t trailer = (flags & kHasRuns) != 0 ? 4 * read<U16>() : 0;
  if ((flags & kHasPhonetics) != 0) trailer += read<U32>();

  std::u16string units;
  units.reserve(length);
  while (units.size() < length) {
    if (at_ == end_) flags = read<U8>();  // Each continuation says its own width.
    if (at_ != end_) units += (flags & kWide) != 0 ? read<char16_t>() : char16_t{read<U8>()};
  }
  skip(trailer);

  simdutf::to_well_formed_utf16le(units.data(), units.size(), units.data());
  std::string text(simdutf::utf8_length_from_utf16le(units.data(), units.size()), '\0');
  text.resize(simdutf::convert_valid_utf16le_to_utf8(units.data(), units.size(), text.data()));
  return text;
}

std::vector<std::string> read_shared_strings(Cursor& records) {
  std::vector<std::string> strings;
  records.skip(4);
  // Some programs state too high a count.
  for (U32 left = records.read<U32>(); left > 0 && (!records.rest().empty() || records.continues()); --left) {
    strings.push_back(records.read_text(records.read<U16>()));
  }
  return strings;
}

}  // namespace samovar::excel::biff
