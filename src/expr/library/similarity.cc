#include "expr/library/similarity.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "value/text.h"

namespace samovar::expr {
namespace {

std::int64_t edit_distance(std::u16string_view a, std::u16string_view b, bool counts_swaps) {
  std::vector<std::int64_t> two_back(b.size() + 1), previous(b.size() + 1), current(b.size() + 1);
  std::iota(current.begin(), current.end(), 0);
  for (std::size_t i = 0; i < a.size(); ++i) {
    std::swap(two_back, previous);
    std::swap(previous, current);
    current[0] = previous[0] + 1;
    for (std::size_t j = 0; j < b.size(); ++j) {
      const int cost = a[i] == b[j] ? 0 : 1;
      current[j + 1] = std::min({previous[j + 1] + 1, current[j] + 1, previous[j] + cost});
      if (counts_swaps && i > 0 && j > 0 && a[i] == b[j - 1] && a[i - 1] == b[j]) {
        current[j + 1] = std::min(current[j + 1], two_back[j - 1] + cost);
      }
    }
  }
  return current.back();
}

double share(std::size_t part, std::size_t whole) { return static_cast<double>(part) / static_cast<double>(whole); }

/// From the units that two texts have in common, in the order of each, and their lengths.
double jaro_score(std::u16string_view in_a, std::u16string_view in_b, std::size_t a, std::size_t b) {
  if (in_a.empty() || in_a.size() != in_b.size()) return 0;
  const std::size_t common = in_a.size();
  const std::size_t displaced =
      std::transform_reduce(in_a.begin(), in_a.end(), in_b.begin(), std::size_t{0}, std::plus(), std::not_equal_to());
  return (share(common, a) + share(common, b) + share(common - displaced / 2, common)) / 3;
}

double jaro(std::u16string_view shorter, std::u16string_view longer) {
  if (shorter.size() > longer.size()) std::swap(shorter, longer);
  const std::size_t reach = std::max<std::size_t>(longer.size() / 2, 1) - 1;
  std::vector<bool> is_matched(longer.size());
  std::u16string common;
  for (std::size_t i = 0; i < shorter.size(); ++i) {
    for (std::size_t j = i - std::min(i, reach); j < std::min(i + reach + 1, longer.size()); ++j) {
      if (is_matched[j] || shorter[i] != longer[j]) continue;
      is_matched[j] = true;
      common += shorter[i];
      break;
    }
  }
  std::u16string in_longer;
  for (std::size_t j = 0; j < longer.size(); ++j) {
    if (is_matched[j]) in_longer += longer[j];
  }
  return jaro_score(common, in_longer, shorter.size(), longer.size());
}

/// The units of `a` that `b` has from `reach` before their place to just short of `reach` after it.
std::u16string common_units(std::u16string_view a, std::u16string b, std::size_t reach) {
  std::u16string common;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const std::size_t j = b.find(a[i], i - std::min(i, reach));
    if (j >= i + reach) continue;
    common += a[i];
    b[j] = u'\uFFFF';
  }
  return common;
}

std::vector<std::uint32_t> letter_pairs(std::string_view text) {
  const std::u16string units = text::to_utf16(text);
  std::vector<std::uint32_t> pairs;
  for (std::size_t i = 1; i < units.size(); ++i) {
    if (!text::is_space(units[i - 1]) && !text::is_space(units[i]))
      pairs.push_back(std::uint32_t{units[i - 1]} << 16 | units[i]);
  }
  std::ranges::sort(pairs);
  return pairs;
}

}  // namespace

std::int64_t levenshtein(std::string_view a, std::string_view b) noexcept {
  return edit_distance(text::to_utf16(a), text::to_utf16(b), false);
}

std::int64_t damerau_levenshtein(std::string_view a, std::string_view b) noexcept {
  return edit_distance(text::to_utf16(a), text::to_utf16(b), true);
}

std::int64_t needleman_wunsch(std::string_view a, std::string_view b) noexcept {
  return -levenshtein(text::lower(a), text::lower(b));
}

double jaro(std::string_view a, std::string_view b) noexcept { return jaro(text::to_utf16(a), text::to_utf16(b)); }

double jaro_winkler(std::string_view a, std::string_view b) noexcept {
  const std::u16string first = text::to_utf16(a), second = text::to_utf16(b);
  const double score = jaro(first, second);
  if (score < 0.7) return score;
  const auto prefix = static_cast<double>(std::ranges::mismatch(first, second).in1 - first.begin());
  return score + std::min(0.1, 1 / static_cast<double>(std::max(first.size(), second.size()))) * prefix * (1 - score);
}

double narrow_jaro(std::string_view a, std::string_view b) noexcept {
  const std::u16string first = text::to_utf16(a), second = text::to_utf16(b);
  const std::size_t reach = std::min(first.size(), second.size()) / 2 + 1;
  return jaro_score(common_units(first, second, reach), common_units(second, first, reach), first.size(),
                    second.size());
}

double narrow_jaro_winkler(std::string_view a, std::string_view b) noexcept {
  const std::u16string start = text::to_utf16(a).substr(0, 4), other = text::to_utf16(b);
  const double score = narrow_jaro(a, b);
  return score + static_cast<double>(std::ranges::mismatch(start, other).in1 - start.begin()) * 0.1 * (1 - score);
}

double shared_letter_pairs(std::string_view a, std::string_view b) noexcept {
  if (a.empty() && b.empty()) return 1;
  const auto first = letter_pairs(a), second = letter_pairs(b);
  std::vector<std::uint32_t> shared;
  std::ranges::set_intersection(first, second, std::back_inserter(shared));
  return share(2 * shared.size(), first.size() + second.size());
}

}  // namespace samovar::expr
