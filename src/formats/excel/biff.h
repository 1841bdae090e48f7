#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "formats/excel/compound_file.h"

/// BIFF8, the records that make up an .xls workbook. Names and layouts are those of [MS-XLS].
namespace samovar::excel::biff {

enum class Id : std::uint16_t {
  Formula = 0x0006,
  Eof = 0x000A,
  Protect = 0x0012,
  Password = 0x0013,
  ExternSheet = 0x0017,
  Lbl = 0x0018,
  Note = 0x001C,
  Date1904 = 0x0022,
  FilePass = 0x002F,
  Font = 0x0031,
  Continue = 0x003C,
  Window1 = 0x003D,
  CodePage = 0x0042,
  DefColWidth = 0x0055,
  Uncalced = 0x005E,
  ObjProtect = 0x0063,
  ColInfo = 0x007D,
  WsBool = 0x0081,
  BoundSheet = 0x0085,
  SxView = 0x00B0,
  MulRk = 0x00BD,
  MulBlank = 0x00BE,
  RString = 0x00D6,
  DbCell = 0x00D7,
  ScenarioProtect = 0x00DD,
  Xf = 0x00E0,
  MergeCells = 0x00E5,
  MsoDrawingGroup = 0x00EB,
  MsoDrawing = 0x00EC,
  Sst = 0x00FC,
  LabelSst = 0x00FD,
  ExtSst = 0x00FF,
  TabId = 0x013D,
  SupBook = 0x01AE,
  CondFmt = 0x01B0,
  DVal = 0x01B2,
  HLink = 0x01B8,
  CodeName = 0x01BA,
  Dv = 0x01BE,
  RecalcId = 0x01C1,
  Dimensions = 0x0200,
  Blank = 0x0201,
  Number = 0x0203,
  Label = 0x0204,
  BoolErr = 0x0205,
  String = 0x0207,
  Row = 0x0208,
  Index = 0x020B,
  Array = 0x0221,
  Table = 0x0236,
  Window2 = 0x023E,
  Rk = 0x027E,
  Style = 0x0293,
  Format = 0x041E,
  ShrFmla = 0x04BC,
  HLinkTooltip = 0x0800,
  Bof = 0x0809,
  SheetExt = 0x0862,
  FeatHdr = 0x0867,
  Feature11 = 0x0872,
  Brai = 0x1051,
};

constexpr std::uint32_t kRows = 65'536, kColumns = 256;
constexpr std::uint16_t kVersion = 0x0600;
constexpr std::size_t kHeaderBytes = 4, kMaxRecordBytes = 8224;
/// A formula must store a result, so one that Samovar writes stores 0, and has this in a field that Excel ignores.
constexpr std::uint32_t kNotCalculated = 0x52564D53;

Error damaged();

/// The workbook's records. A workbook from before Excel 97 is an Error.
std::string& workbook_stream(CompoundEntry& container);

template <class T>
T get(std::string_view bytes, std::size_t offset) {
  if (offset + sizeof(T) > bytes.size()) throw damaged();
  T value;
  std::memcpy(&value, bytes.data() + offset, sizeof value);
  return value;
}

template <class T>
void set(std::string& bytes, std::size_t offset, std::type_identity_t<T> value) {
  if (offset + sizeof(T) > bytes.size()) throw damaged();
  std::memcpy(bytes.data() + offset, &value, sizeof value);
}

/// The values end to end, each as the type at its place in `Fields`.
template <class... Fields>
std::string pack(std::type_identity_t<Fields>... values) {
  std::string bytes;
  (bytes.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
  return bytes;
}

using U8 = std::uint8_t;
using U16 = std::uint16_t;
using U32 = std::uint32_t;

/// A text as records hold it: in Latin-1 if it fits, and else in UTF-16.
struct Text {
  explicit Text(std::string_view utf8);
  std::size_t length() const { return wide ? bytes.size() / 2 : bytes.size(); }
  /// With a `Length` and the width flag in front.
  template <class Length>
  std::string packed() const {
    return pack<Length, U8>(length(), wide) + bytes;
  }

  std::string bytes;
  bool wide = false;
};

std::string utf16_bytes(std::string_view utf8);

/// Walks a stream's records. Reading past the end of one goes on in the Continue records that follow it.
class Cursor {
 public:
  explicit Cursor(std::string_view stream, std::size_t offset = 0) : stream_(stream), at_(offset), end_(offset) {}

  /// Moves to the next record. The stream must have one.
  Id next();
  /// What has not been read of the record.
  std::string_view rest() const { return stream_.substr(at_, end_ - at_); }
  bool continues() const;

  template <class T>
  T read() {
    if (at_ == end_) enter_continuation();
    const T value = get<T>(rest(), 0);
    at_ += sizeof value;
    return value;
  }
  void skip(std::size_t bytes);
  /// A text of `length` characters that starts with its flags, in UTF-8. Its formatting runs are skipped.
  std::string read_text(std::size_t length);

 private:
  void enter_continuation();

  std::string_view stream_;
  std::size_t at_, end_;
};

/// The strings of the Sst record that the cursor has just entered.
std::vector<std::string> read_shared_strings(Cursor& records);

}  // namespace samovar::excel::biff
