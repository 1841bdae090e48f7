#pragma once

#include <array>
#include <cstdint>
#include <expected>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/buffer.h"
#include "value/calendar.h"
#include "value/field.h"
#include "value/locale.h"

namespace samovar {

/// A run of one pattern letter, or with no letter a literal text.
struct DatePiece {
  char letter = 0;
  int count = 0;
  std::string literal;
};

/// The layout of a mask made only of yyyy, MM, dd, HH, mm, ss, SSS and literals, whose parts are at fixed places.
class FixedDateLayout {
 public:
  static std::optional<FixedDateLayout> of(std::span<const DatePiece> pieces);
  /// The local time, if the text has exactly this layout and such a time exists.
  std::optional<std::int64_t> parse(std::string_view text) const;
  /// False, with nothing written, if the year does not have four digits.
  bool print(std::int64_t local, Buffer& out) const;

 private:
  static constexpr std::size_t kMaxSize = 32;
  static constexpr std::uint8_t kAbsent = kMaxSize;

  std::size_t size_ = 0;
  std::array<char, kMaxSize> blank_{};     ///< With 0 for each digit.
  std::array<char, kMaxSize> headroom_{};  ///< Added to a text's difference from blank_, it overflows where they clash.
  std::array<std::uint8_t, 7> places_{};   ///< Of the year, month and so on.
};

/// Prints and parses instants by a mask, as Java 8's SimpleDateFormat does. It is immutable.
class DateFormat {
 public:
  struct Options {
    std::string locale;
    TimeZone zone = TimeZone::local();
    bool lenient = false;  ///< Parts that are out of range carry over, and any trailing text is ignored.
    bool nanos = false;    ///< SSSS and longer are the decimals of a second, as for a Timestamp.
  };
  /// A malformed mask is an Error.
  DateFormat(std::string_view mask, const Options& options);
  explicit DateFormat(std::string_view mask) : DateFormat(mask, Options{}) {}
  /// With the field's mask or the default one, locale, zone and leniency.
  static DateFormat of(const Field& field);

  void print(Timestamp instant, Buffer& out) const;
  void print(std::int64_t instant, Buffer& out) const { print(Timestamp{instant, 0}, out); }

  enum class Misfit : std::uint8_t { Syntax, TrailingText, NoSuchDate, SkippedTime };
  /// A time, or the rest of one, may follow what the mask covers. It is ignored.
  std::expected<Timestamp, Misfit> parse(std::string_view text) const;

  const std::string& mask() const { return mask_; }
  const TimeZone& zone() const { return options_.zone; }
  /// The same format on its general paths alone, against which the shortcuts are tested.
  DateFormat without_shortcuts() const;

 private:
  class Reading;
  /// The number that a letter stands for at a local time. Names are numbered from 0.
  int part(char letter, std::int64_t local, const CivilTime& time) const;
  void print(const DatePiece& piece, Timestamp instant, std::int64_t local, const CivilTime& time, Buffer& out) const;

  std::string mask_;
  Options options_;
  std::vector<DatePiece> pieces_;
  std::optional<FixedDateLayout> fixed_;
  const DateNames* names_ = nullptr;
  WeekRule weeks_;
  std::array<std::string, 4> zone_labels_;  ///< Short standard, short daylight, full standard, full daylight.
};

}  // namespace samovar
