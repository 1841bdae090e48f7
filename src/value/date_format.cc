#include "value/date_format.h"

#include <algorithm>
#include <cstring>

#include <fmt/format.h>

#include "base/ascii.h"
#include "base/error.h"
#include "value/default_mask.h"

namespace samovar {
namespace {

constexpr std::string_view kLetters = "GyYMLwWDdFEuaHkKhmsSzZX";

std::vector<DatePiece> date_pieces(std::string_view mask) {
  std::vector<DatePiece> pieces;
  const auto piece = [&](char letter) -> DatePiece& {
    if (pieces.empty() || pieces.back().letter != letter) pieces.push_back({.letter = letter});
    return pieces.back();
  };
  bool quoted = false;
  for (std::size_t i = 0; i < mask.size(); ++i) {
    const char c = mask[i];
    if (mask.substr(i).starts_with("''")) {
      piece(0).literal += mask[++i];
    } else if (c == '\'') {
      quoted = !quoted;
    } else if (quoted || ascii::lower(c) == ascii::upper(c)) {
      piece(0).literal += c;
    } else if (kLetters.contains(c)) {
      if (++piece(c).count > 3 && c == 'X')
        throw Error("{} is not a date mask: XXX is the longest offset", shown(mask));
    } else {
      throw Error("{} is not a date mask: the letter {} has no meaning; as text it needs quotes, '{}'", shown(mask), c,
                  c);
    }
  }
  if (quoted) throw Error("{} is not a date mask: a quote is not closed", shown(mask));
  return pieces;
}

void print_padded(std::int64_t value, int width, Buffer& out) {
  const fmt::format_int digits(value);
  for (auto size = static_cast<int>(digits.size()); size < width; ++size) out.push_back('0');
  out.append({digits.data(), digits.size()});
}

void print_offset(std::int64_t offset, int form, Buffer& out) {
  const std::int64_t minutes = std::abs(offset) / kMillisPerMinute;
  out.push_back(offset < 0 ? '-' : '+');
  print_padded(minutes / 60, 2, out);
  if (form == 3) out.push_back(':');
  if (form > 1) print_padded(minutes % 60, 2, out);
}

std::uint64_t word_at(const char* bytes) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

}  // namespace

std::optional<FixedDateLayout> FixedDateLayout::of(std::span<const DatePiece> pieces) {
  constexpr std::string_view kParts = "yMdHmsS";
  constexpr std::array kWidths{4, 2, 2, 2, 2, 2, 3};
  FixedDateLayout layout;
  layout.places_.fill(kAbsent);
  for (const DatePiece& piece : pieces) {
    const std::string text = piece.letter == 0 ? piece.literal : std::string(piece.count, '0');
    if (layout.size_ + text.size() > kMaxSize) return std::nullopt;
    if (piece.letter != 0) {
      const std::size_t part = kParts.find(piece.letter);
      if (part == std::string_view::npos || kWidths[part] != piece.count || layout.places_[part] != kAbsent)
        return std::nullopt;
      layout.places_[part] = static_cast<std::uint8_t>(layout.size_);
    } else if (ascii::is_digit(text[0])) {
      return std::nullopt;  // It would be read as part of the number before it.
    }
    std::ranges::copy(text, layout.blank_.begin() + layout.size_);
    std::fill_n(layout.headroom_.begin() + layout.size_, text.size(), piece.letter == 0 ? 127 : 127 - 9);
    layout.size_ += text.size();
  }
  return layout.size_ >= sizeof(std::uint64_t) ? std::optional(layout) : std::nullopt;
}

std::optional<std::int64_t> FixedDateLayout::parse(std::string_view text) const {
  if (text.size() != size_) return std::nullopt;
  std::uint64_t clashes = 0;
  for (std::size_t next = 0; next < size_; next += 8) {
    const std::size_t at = std::min(next, size_ - 8);
    const std::uint64_t difference = word_at(&text[at]) ^ word_at(&blank_[at]);
    clashes |= difference | (difference + word_at(&headroom_[at]));
  }
  if ((clashes & 0x8080'8080'8080'8080) != 0) return std::nullopt;
  const auto pair = [&](std::size_t at) { return (text[at] - '0') * 10 + (text[at + 1] - '0'); };
  const auto part = [&](std::size_t at, int otherwise) { return at == kAbsent ? otherwise : pair(at); };
  const auto [year, month, day, hour, minute, second, milli] = places_;
  const CivilTime time{year == kAbsent ? 1970 : pair(year) * 100 + pair(year + 2),
                       part(month, 1),
                       part(day, 1),
                       part(hour, 0),
                       part(minute, 0),
                       part(second, 0),
                       milli == kAbsent ? 0 : pair(milli) * 10 + (text[milli + 2] - '0')};
  if (time.year == 0 || time.hour > 23 || time.minute > 59 || time.second > 59 || !exists(time.date()))
    return std::nullopt;
  return local_time(time);
}

bool FixedDateLayout::print(std::int64_t local, Buffer& out) const {
  const CivilTime time = civil_time(local);
  if (time.year < 1 || time.year > 9999) return false;
  // Absent parts are written just past the longest layout, where they are dropped.
  char* text = out.room(kMaxSize + 4);
  std::memcpy(text, blank_.data(), kMaxSize);
  const auto pair = [text](std::size_t at, unsigned value) {
    text[at] = static_cast<char>('0' + value / 10);
    text[at + 1] = static_cast<char>('0' + value % 10);
  };
  const auto [year, month, day, hour, minute, second, milli] = places_;
  pair(year, time.year / 100);
  pair(year + 2, time.year % 100);
  pair(month, time.month);
  pair(day, time.day);
  pair(hour, time.hour);
  pair(minute, time.minute);
  pair(second, time.second);
  pair(milli, time.milli / 10);
  text[milli + 2] = static_cast<char>('0' + time.milli % 10);
  out.advance(size_);
  return true;
}

DateFormat::DateFormat(std::string_view mask, const Options& options)
    : mask_(mask),
      options_(options),
      pieces_(date_pieces(mask)),
      fixed_(FixedDateLayout::of(pieces_)),
      weeks_(week_rule(options.locale)) {
  if (fixed_) return;
  names_ = &date_names(options.locale);
  if (std::ranges::count_if(pieces_, [](const DatePiece& piece) { return piece.letter != 0; }) == 1)
    std::ranges::for_each(pieces_, [](DatePiece& piece) { piece.letter = piece.letter == 'M' ? 'L' : piece.letter; });
  if (std::ranges::contains(pieces_, 'z', &DatePiece::letter)) {
    for (std::size_t i = 0; i < zone_labels_.size(); ++i) zone_labels_[i] = zone().label(i % 2 == 1, i >= 2);
  }
}

DateFormat DateFormat::of(const Field& field) {
  return {field.mask.empty() ? default_mask(field.type == Type::Timestamp ? Type::Timestamp : Type::Date) : field.mask,
          {.locale = field.date_locale,
           .zone = TimeZone::named(field.time_zone),
           .lenient = field.lenient_date,
           .nanos = field.type == Type::Timestamp}};
}

DateFormat DateFormat::without_shortcuts() const {
  DateFormat general = *this;
  general.fixed_.reset();
  return general;
}

void DateFormat::print(Timestamp instant, Buffer& out) const {
  const std::int64_t local = zone().to_local(instant.millis);
  if (fixed_ && fixed_->print(local, out)) return;
  const CivilTime time = civil_time(local);
  for (const DatePiece& piece : pieces_) print(piece, instant, local, time, out);
}

void DateFormat::print(const DatePiece& piece, Timestamp instant, std::int64_t local, const CivilTime& time,
                       Buffer& out) const {
  const bool full = piece.count > 3;
  const int value = part(piece.letter, local, time);
  const std::int64_t offset = local - instant.millis;
  switch (piece.letter) {
    case 0: return out.append(piece.literal);
    case 'G': return out.append(names_->eras[value]);
    case 'a': return out.append(names_->half_days[value]);
    case 'E': return out.append((full ? names_->days : names_->short_days)[value]);
    case 'z': return out.append(zone_labels_[(full ? 2 : 0) + (zone().saving_at(instant.millis) != 0 ? 1 : 0)]);
    case 'Z': return print_offset(offset, 2, out);
    case 'X': return offset == 0 ? out.push_back('Z') : print_offset(offset, piece.count, out);
    case 'y':
    case 'Y': return print_padded(piece.count == 2 ? value % 100 : value, piece.count, out);
    case 'M':
      if (piece.count < 3) break;
      return out.append((full ? names_->months : names_->short_months)[value - 1]);
    case 'L':
      if (piece.count < 3) break;
      return out.append((full ? names_->lone_months : names_->short_lone_months)[value - 1]);
    case 'S':
      if (!full || !options_.nanos) break;
      print_padded(std::int64_t{value} * 1'000'000 + instant.nanos, 9, out);
      for (int place = 9; place < piece.count; ++place) out.push_back('0');
      return out.truncate(out.size() - std::max(9 - piece.count, 0));
    default: break;
  }
  print_padded(value, piece.count, out);
}

int DateFormat::part(char letter, std::int64_t local, const CivilTime& time) const {
  switch (letter) {
    case 'G': return time.year > 0 ? 1 : 0;
    case 'y': return time.year > 0 ? time.year : 1 - time.year;
    case 'Y': return week_of_year(day_number(local), weeks_).year;
    case 'M':
    case 'L': return time.month;
    case 'w': return week_of_year(day_number(local), weeks_).number;
    case 'W': return week_of_month(day_number(local), weeks_);
    case 'D': return day_of_year(day_number(local));
    case 'd': return time.day;
    case 'F': return (time.day - 1) / 7 + 1;
    case 'E': return day_of_week(day_number(local)) - 1;
    case 'u': return (day_of_week(day_number(local)) + 5) % 7 + 1;
    case 'a': return time.hour / 12;
    case 'H': return time.hour;
    case 'k': return (time.hour + 23) % 24 + 1;
    case 'K': return time.hour % 12;
    case 'h': return (time.hour + 11) % 12 + 1;
    case 'm': return time.minute;
    case 's': return time.second;
    case 'S': return time.milli;
    default: return 0;
  }
}

}  // namespace samovar
