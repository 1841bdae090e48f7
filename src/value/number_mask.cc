#include "value/number_mask.h"

#include <algorithm>
#include <utility>

#include "base/error.h"

namespace samovar {
namespace {

constexpr std::string_view kDigitMarks = "#0,.";

class MaskReader {
 public:
  MaskReader(std::string_view pattern, const NumberSymbols& symbols)
      : pattern_(pattern), rest_(pattern), symbols_(symbols) {}

  NumberMask read() {
    read_affix(mask_.positive.prefix);
    if (rest_.starts_with(';')) fail("it has no digits before the semicolon");
    std::size_t marks = 0;
    while (at_digit_mark()) {
      marks += read_digit_marks();
      read_affix(mask_.positive.suffix);
    }
    count_digits();
    const int shift = std::exchange(mask_.shift, 0);
    const bool has_negative = skip(";") && !rest_.empty();
    if (has_negative) read_negative(marks);
    if (!has_negative || mask_.negative == mask_.positive)
      mask_.negative = {'-' + mask_.positive.prefix, mask_.positive.suffix};
    mask_.shift = shift;
    mask_.grouping = symbols_.grouping;
    mask_.decimal = symbols_.decimal;
    // With ¤, Java takes the locale's decimal symbol whatever the field says.
    if (money_) {
      const std::string usual = number_symbols().decimal;
      if (mask_.group_size == 0 || usual != mask_.grouping) mask_.decimal = usual;
    }
    return mask_;
  }

 private:
  [[noreturn]] void fail(std::string_view why) const {
    throw Error(
        "{} is not a number mask: {}. A mask always uses , for grouping and . for decimals, as in #,##0.00; "
        "other symbols go in the field's Group and Decimal options",
        shown(pattern_), why);
  }

  bool skip(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }
  char take() {
    const char next = rest_[0];
    rest_.remove_prefix(1);
    return next;
  }
  bool at_digit_mark() const { return !rest_.empty() && kDigitMarks.contains(rest_[0]); }

  void read_affix(std::string& affix) {
    bool quoted = false;
    while (!rest_.empty() && (quoted || !(at_digit_mark() || rest_[0] == ';'))) {
      if (skip("''")) {
        affix += '\'';
      } else if (skip("'")) {
        quoted = !quoted;
      } else if (!quoted && skip("¤")) {
        affix += skip("¤") ? symbols_.currency_code : symbols_.currency;
        money_ = true;
      } else {
        const int shift = rest_.starts_with('%') ? 2 : rest_.starts_with("‰") ? 3 : 0;
        if (!quoted && shift != 0 && std::exchange(mask_.shift, shift) != 0) fail("it has more than one % or ‰");
        affix += take();
      }
    }
    if (quoted) fail("a quote is not closed");
  }

  /// Gives the number of characters read.
  std::size_t read_digit_marks() {
    const std::size_t before = rest_.size();
    while (at_digit_mark()) {
      const char mark = take();
      if (mark == ',') {
        group_ = 0;
      } else if (mark == '.') {
        if (point_ >= 0) fail("it has two decimal points");
        point_ = leading_ + zeros_ + trailing_;
      } else {
        if (mark == '0' && trailing_ > 0) fail("a 0 follows the last #");
        ++(mark == '0' ? zeros_ : zeros_ > 0 ? trailing_ : leading_);
        if (group_ >= 0 && point_ < 0) ++group_;
      }
    }
    if (skip("E")) {
      while (skip("0")) ++mask_.exponent_digits;
      if (mask_.exponent_digits == 0 || leading_ + zeros_ == 0) fail("E needs digits before it and a 0 after it");
    }
    return before - rest_.size();
  }

  void count_digits() {
    if (zeros_ == 0 && leading_ > 0 && point_ >= 0) {
      // ##.### means #0.###, and .### means .0##.
      const int through_zero = std::max(point_, 1);
      trailing_ = leading_ - through_zero;
      leading_ = through_zero - 1;
      zeros_ = 1;
    }
    if (point_ < 0 ? trailing_ > 0 : point_ < leading_ || point_ > leading_ + zeros_)
      fail("each 0 must lie nearer to the decimal point than any #");
    if (group_ == 0) fail("no digits follow the grouping comma before the decimal point");
    const int total = leading_ + zeros_ + trailing_;
    mask_.max_whole = point_ < 0 ? total : point_;
    mask_.min_whole = mask_.max_whole - leading_;
    mask_.max_fraction = total - mask_.max_whole;
    mask_.min_fraction = zeros_ - mask_.min_whole;
    mask_.group_size = std::max(group_, 0);
    mask_.always_point = point_ == 0 || point_ == total;
  }

  /// Only the affixes count. Java 8 takes the digits to be as long as the positive ones, whatever they are.
  void read_negative(std::size_t marks) {
    read_affix(mask_.negative.prefix);
    rest_.remove_prefix(std::min(marks, rest_.size()));
    read_affix(mask_.negative.suffix);
    if (rest_.starts_with(';')) fail("it has two semicolons");
  }

  std::string_view pattern_, rest_;
  const NumberSymbols& symbols_;
  NumberMask mask_;
  int leading_ = 0, zeros_ = 0, trailing_ = 0;  // The counts in ##00.00##.
  int point_ = -1, group_ = -1;
  bool money_ = false;
};

}  // namespace

NumberMask NumberMask::compile(std::string_view pattern, const NumberSymbols& symbols) {
  return MaskReader(pattern.empty() ? "#,##0.###" : pattern, symbols).read();
}

}  // namespace samovar
