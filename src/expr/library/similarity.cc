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
  if (common.empty()) return 0;
  std::size_t next = 0, displaced = 0;
  for (std::size_t j = 0; j < longer.size(); ++j) {
    if (is_matched[j] && longer[j] != common[next++]) ++displaced;
  }
  const std::size_t in_order = common.size() - displaced / 2;
  const auto share = [](std::size_t part, std::size_t whole) {
    return static_cast<double>(part) / static_cast<double>(whole);
  };
  return (share(common.size(), shorter.size()) + share(common.size(), longer.size()) + share(in_order, common.size())) /
         3;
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

}  // namespace samovar::expr
