// The general way of parsing a date: read each part of the mask, then work out the instant that the parts name.

#include <algorithm>
#include <array>
#include <charconv>

#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include "base/ascii.h"
#include "value/date_format.h"
#include "value/powers_of_ten.h"

namespace samovar {
namespace {

constexpr int kMaxYear = 292'000'000;

struct ZoneName {
  std::string_view letters;
  int minutes;
};
constexpr std::array<ZoneName, 38> kZoneNames{{
    {"UTC", 0},     {"WET", 0},     {"WEST", 60},  {"BST", 60},    {"CET", 60},   {"CEST", 120}, {"EET", 120},
    {"EEST", 180},  {"SAST", 120},  {"MSK", 180},  {"IST", 330},   {"ICT", 420},  {"WIB", 420},  {"HKT", 480},
    {"SGT", 480},   {"AWST", 480},  {"JST", 540},  {"KST", 540},   {"ACST", 570}, {"AEST", 600}, {"AEDT", 660},
    {"NZST", 720},  {"NZDT", 780},  {"BRT", -180}, {"BRST", -120}, {"ART", -180}, {"AST", -240}, {"EST", -300},
    {"EDT", -240},  {"CST", -360},  {"CDT", -300}, {"MST", -420},  {"MDT", -360}, {"PST", -480}, {"PDT", -420},
    {"AKST", -540}, {"AKDT", -480}, {"HST", -600},
}};

/// The bytes at the start of `text` that spell `name` in any case, or 0.
std::size_t match_ignoring_case(std::string_view text, std::string_view name) {
  const auto next = [](std::string_view bytes, std::size_t& at) {
    UChar32 c = 0;
    U8_NEXT(bytes.data(), at, bytes.size(), c);
    return u_foldCase(c, U_FOLD_CASE_DEFAULT);
  };
  std::size_t in_text = 0;
  for (std::size_t in_name = 0; in_name < name.size();) {
    if (in_text == text.size() || next(text, in_text) != next(name, in_name)) return 0;
  }
  return in_text;
}

std::string_view without_leading(std::string_view text, std::string_view characters) {
  return text.substr(std::min(text.find_first_not_of(characters), text.size()));
}

/// Whether `text` is a time of day, or with `begun` the end of one.
bool is_time(std::string_view text, bool begun) {
  if (!begun) {
    const std::string_view clock = without_leading(text, text.contains(':') ? " \tT,_-:" : " \tT_");
    if (clock.size() == text.size() || clock.empty() || !ascii::is_digit(clock[0])) return false;
    text = clock;
  }
  text = without_leading(without_leading(text, "0123456789:.,"), " ");
  // PM would change an hour that has been read already.
  if (match_ignoring_case(text, "AM") != 0 || match_ignoring_case(text, "PM") != 0) {
    if (begun) return false;
    text = without_leading(text.substr(2), " ");
  }
  if (text.starts_with("GMT")) text.remove_prefix(3);
  if (text.starts_with('+') || text.starts_with('-')) return without_leading(text.substr(1), "0123456789:").empty();
  return text.empty() || text == "Z" || std::ranges::contains(kZoneNames, text, &ZoneName::letters);
}

}  // namespace

class DateFormat::Reading {
 public:
  Reading(const DateFormat& format, std::string_view text) : format_(format), rest_(text) {}

  std::expected<Timestamp, Misfit> read() {
    const std::vector<DatePiece>& pieces = format_.pieces_;
    for (std::size_t i = 0; i < pieces.size(); ++i) {
      const bool abuts = i + 1 < pieces.size() && pieces[i + 1].letter != 0;
      if (!read(pieces[i], abuts)) return std::unexpected(Misfit::Syntax);
    }
    const bool lenient = format_.options_.lenient;
    const std::string_view trailing = rest_.substr(0, rest_.find_last_not_of(" \t\r\n") + 1);
    if (!lenient && !trailing.empty() && !is_time(trailing, last("HkKhms") != 0))
      return std::unexpected(Misfit::TrailingText);
    // Java would read yyyy mistyped as YYYY as the first week of that year, whatever month and day follow.
    if (has('Y') && !has('w') && last("MLdD") != 0) set('y', std::exchange(at('Y'), {}).value);
    if (std::abs(get('y', 0)) > kMaxYear || std::abs(get('Y', 0)) > kMaxYear)
      return std::unexpected(Misfit::NoSuchDate);
    std::int64_t local = day() * kMillisPerDay + time_of_day();
    if (century_start_ && local < *century_start_) {
      at(has('Y') ? 'Y' : 'y').value += 100;
      local = day() * kMillisPerDay + time_of_day();
    }
    if (!lenient && !agrees_with(local)) return std::unexpected(Misfit::NoSuchDate);
    if (offset_) return Timestamp{local - *offset_, nanos_};
    if (!lenient && !format_.zone().has(local)) return std::unexpected(Misfit::SkippedTime);
    return Timestamp{format_.zone().to_instant(local), nanos_};
  }

 private:
  /// A letter's value as DateFormat::part() numbers it, and when it was read: where parts compete, the later wins.
  struct Part {
    int value = 0, order = 0;
  };
  Part& at(char letter) { return parts_[letter - 'A']; }
  bool has(char letter) { return at(letter).order != 0; }
  int get(char letter, int otherwise) { return has(letter) ? at(letter).value : otherwise; }
  bool set(char letter, int value) {
    at(letter) = {value, ++parts_read_};
    return true;
  }
  /// The one of `letters` that was read last, or 0.
  char last(std::string_view letters) {
    const char latest = *std::ranges::max_element(letters, {}, [this](char letter) { return at(letter).order; });
    return has(latest) ? latest : '\0';
  }

  bool skip(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  bool read(const DatePiece& piece, bool abuts) {
    if (piece.letter == 0) return skip(piece.literal);
    // A number that another part follows directly has as many characters as its letters.
    if (abuts && std::ssize(rest_) < piece.count) return false;
    const std::string_view room = without_leading(abuts ? rest_.substr(0, piece.count) : rest_, " \t");
    rest_ = without_leading(rest_, " \t");
    const DateNames* names = format_.names_;
    switch (piece.letter) {
      case 'G': return read_name('G', names->eras);
      case 'a': return read_name('a', names->half_days);
      case 'E': return read_name('E', names->days) || read_name('E', names->short_days);
      case 'z':
      case 'Z': return read_zone();
      case 'X': return skip("Z") ? (offset_ = 0, true) : read_offset(piece.count > 1, piece.count == 3);
      case 'M':
      case 'L':
        if (piece.count < 3) return read_number('M', room);
        return read_name('M', names->months, 1) || read_name('M', names->lone_months, 1) ||
               read_name('M', names->short_months, 1) || read_name('M', names->short_lone_months, 1);
      case 'y':
      case 'Y': return read_year(piece, room);
      case 'S':
        if (piece.count > 3 && format_.options_.nanos) return read_fraction(room.substr(0, std::min(piece.count, 9)));
        [[fallthrough]];
      default: return read_number(piece.letter, room);
    }
  }

  bool read_number(char letter, std::string_view room) {
    int value = 0;
    const auto [end, error] = std::from_chars(room.begin(), room.end(), value);
    rest_.remove_prefix(end - room.begin());
    return error == std::errc() && set(letter, value);
  }

  bool read_year(const DatePiece& piece, std::string_view room) {
    const std::size_t before = rest_.size();
    if (!read_number(piece.letter, room)) return false;
    if (piece.count > 2 || before - rest_.size() != 2 || room[0] == '-') return true;
    // Two digits name a year from 80 years ago to 20 years ahead.
    static const CivilTime now = civil_time(now_millis());
    CivilTime start = now;
    start.year -= 80;
    int& year = at(piece.letter).value;
    year = start.year + static_cast<int>(floor_mod(year - start.year, 100));
    if (year == start.year) century_start_ = local_time(start);
    return true;
  }

  bool read_fraction(std::string_view room) {
    const std::size_t before = rest_.size();
    if (room.starts_with('-') || !read_number('S', room)) return false;
    const std::int64_t nanos = at('S').value * kPowersOfTen[9 - (before - rest_.size())];
    nanos_ = nanos % 1'000'000;
    return set('S', static_cast<int>(nanos / 1'000'000));
  }

  bool read_name(char letter, const DateNames::List& names, int first = 0) {
    std::size_t longest = 0;
    for (int i = 0; i < std::ssize(names); ++i) {
      const std::size_t size = match_ignoring_case(rest_, names[i]);
      if (size <= longest) continue;
      longest = size;
      set(letter, first + i);
    }
    rest_.remove_prefix(longest);
    return longest > 0;
  }

  bool read_offset(bool with_minutes, bool with_colon) {
    const int sign = rest_.starts_with('-') ? -1 : 1;
    if (!skip("-") && !skip("+")) return false;
    const auto two_digits = [this](bool or_one) {
      const std::size_t size = or_one && rest_.find(':') == 1 ? 1 : 2;
      const std::string_view digits = rest_.substr(0, size);
      if (digits.size() != size || !std::ranges::all_of(digits, ascii::is_digit)) return std::int64_t{99};
      rest_.remove_prefix(size);
      return ascii::integer(digits).value_or(0);
    };
    const std::int64_t hours = two_digits(with_colon);
    if (with_colon && !skip(":")) return false;
    const std::int64_t minutes = with_minutes ? two_digits(false) : 0;
    offset_ = sign * (hours * kMillisPerHour + minutes * kMillisPerMinute);
    return hours < 24 && minutes < 60;
  }

  bool read_zone() {
    const auto skip_name = [this](std::string_view name) {
      const std::size_t size = match_ignoring_case(rest_, name);
      rest_.remove_prefix(size);
      return size > 0;
    };
    const auto at_sign = [this] { return rest_.starts_with('+') || rest_.starts_with('-'); };
    if (at_sign()) return read_offset(true, false);
    offset_ = 0;
    if (skip_name("GMT")) return !at_sign() || read_offset(true, true);
    // The format's own zone comes first, since letters such as CST and IST serve several.
    for (const std::size_t label : {2U, 3U, 0U, 1U}) {
      if (!skip_name(format_.zone_labels_[label])) continue;
      const std::int64_t now = now_millis();
      offset_ = format_.zone().offset_at(now) - format_.zone().saving_at(now) + (label % 2 == 1 ? kMillisPerHour : 0);
      return true;
    }
    const auto* found = std::ranges::find_if(kZoneNames, skip_name, &ZoneName::letters);
    if (found == kZoneNames.end()) return false;
    offset_ = found->minutes * kMillisPerMinute;
    return true;
  }

  std::int64_t day() {
    const WeekRule weeks = format_.weeks_;
    const char weekday_letter = last("Eu");
    const int weekday = weekday_letter == 0 ? weeks.first_day : at(weekday_letter).value % 7 + 1;
    const auto in_week = [&](std::int64_t first, int week) {
      return first_week_start(first, weeks) + 7 * (std::int64_t{week} - 1) + floor_mod(weekday - weeks.first_day, 7);
    };
    if (last("yY") == 'Y') return in_week(day_number({get('Y', 0), 1, 1}), get('w', 1));
    const int year = get('G', 1) == 1 ? get('y', 1970) : 1 - get('y', 1970);
    const std::int64_t new_year = day_number({year, 1, 1}), first = day_number({year, get('M', 1), 1});
    // A week competes with a day of the month or year only if the mask has a weekday too.
    char by = last(weekday_letter != 0 ? "dDwWF" : "dD");
    if (weekday_letter != 0 && last("dDEu") == weekday_letter && last("wWF") != 0) by = last("wWF");
    if (by == 0) by = weekday_letter != 0 ? 'F' : last("wWF");
    switch (by) {
      case 'D': return new_year + get('D', 1) - 1;
      case 'w': return in_week(new_year, get('w', 1));
      case 'W': return in_week(first, get('W', 1));
      case 'F': return first + floor_mod(weekday - day_of_week(first), 7) + 7 * (std::int64_t{get('F', 1)} - 1);
      default: return day_number({year, get('M', 1), get('d', 1)});
    }
  }

  std::int64_t time_of_day() {
    char by = last(has('a') ? "HkKh" : "Hk");
    if (by == 0) by = last("Kh");
    std::int64_t hour = by == 0 ? 0 : at(by).value;
    if ((by == 'k' && hour == 24) || (by == 'h' && hour == 12)) hour = 0;
    if (by != 'H' && by != 'k') hour += std::int64_t{12} * get('a', 0);
    return hour * kMillisPerHour + get('m', 0) * kMillisPerMinute + get('s', 0) * kMillisPerSecond + get('S', 0);
  }

  bool agrees_with(std::int64_t local) {
    // As in Java, a week year overrides the other parts of the date.
    const std::string_view letters = last("yY") == 'Y' ? "YwEuaHkKhmsS" : "GyMwWDdFEuaHkKhmsS";
    const CivilTime time = civil_time(local);
    return std::ranges::all_of(
        letters, [&](char letter) { return !has(letter) || at(letter).value == format_.part(letter, local, time); });
  }

  const DateFormat& format_;
  std::string_view rest_;
  std::array<Part, 'z' - 'A' + 1> parts_{};
  int parts_read_ = 0;
  std::int64_t nanos_ = 0;
  std::optional<std::int64_t> offset_, century_start_;
};

std::expected<Timestamp, DateFormat::Misfit> DateFormat::parse(std::string_view text) const {
  if (fixed_) {
    if (const auto local = fixed_->parse(text); local && zone().has(*local))
      return Timestamp{zone().to_instant(*local), 0};
  }
  return Reading(*this, text).read();
}

}  // namespace samovar
