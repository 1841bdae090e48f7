#include "steps/keyed/history.h"

#include <algorithm>
#include <random>
#include <set>
#include <tuple>
#include <utility>

#include <gtest/gtest.h>

namespace samovar::keyed {
namespace {

constexpr std::int64_t kEndOfTime = 100;

Observation observe(Row row, std::int64_t date, std::uint64_t city) {
  const Digest constant{.low = 1};
  return {.row = row,
          .date = date,
          .start = date,
          .attributes = {.versioned = {.low = city}, .overwritten = constant, .punched = constant}};
}

/// Applies the rows as a new run would, and gives the number of versions that it made.
std::int64_t load(History& history, const std::vector<Observation>& rows) {
  for (Version& version : history.versions()) version.is_from_earlier_run = true;
  std::size_t taken = 0;
  const auto comes_later = [&](Row, const Digest& versioned) {
    return std::ranges::any_of(std::span(rows).subspan(taken), [&](const Observation& later) {
      return later.start == rows[taken - 1].start && later.attributes.versioned.matches(versioned);
    });
  };
  const auto first_key = static_cast<std::int64_t>(history.versions().size());
  History::Load load{.end_of_time = kEndOfTime, .versions_made = first_key, .comes_later = comes_later};
  for (const Observation& row : rows) {
    ++taken;
    const Version& version = *history.apply(row, load).version;
    EXPECT_TRUE(version.attributes.versioned.matches(row.attributes.versioned));
    EXPECT_TRUE(version.from <= row.date && row.date < version.to);
  }
  return load.versions_made - first_key;
}

std::vector<Observation> random_rows(std::mt19937& random) {
  std::vector<Observation> rows;
  for (Row row = 0; row < 12; ++row) {
    rows.push_back(observe(row, static_cast<std::int64_t>(1 + random() % 5), 1 + random() % 3));
  }
  return rows;
}

auto contents(History& history) {
  std::set<std::tuple<std::int64_t, std::int64_t, std::int64_t, std::uint64_t, bool>> all;
  for (const Version& v : history.versions())
    all.emplace(v.number, v.from, v.to, v.attributes.versioned.low, v.is_last);
  return all;
}

TEST(History, IntervalsMeetWhateverTheOrderOfRows) {
  for (unsigned seed = 0; seed < 1000; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    History history;
    for (int run = 0; run < 4; ++run) load(history, random_rows(random));

    std::int64_t reached = 0;
    std::set<std::int64_t> numbers;
    for (const Version& version : history.versions()) {
      ASSERT_TRUE(numbers.insert(version.number).second);
      ASSERT_EQ(version.is_last, version.to == kEndOfTime);
      if (version.lasts()) {
        ASSERT_EQ(version.from, std::exchange(reached, version.to));
      }
    }
    ASSERT_EQ(reached, kEndOfTime);
  }
}

TEST(History, RowsInDateOrderCanBeLoadedAgain) {
  for (unsigned seed = 0; seed < 1000; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    std::vector<Observation> rows = random_rows(random);
    std::ranges::stable_sort(rows, {}, &Observation::date);
    History history;
    load(history, rows);
    const auto once = contents(history);
    ASSERT_EQ(load(history, rows), 0);
    ASSERT_EQ(contents(history), once);
  }
}

TEST(History, ALaterRunCanCorrectAnInstant) {
  History history;
  load(history, {observe(0, 1, 1), observe(1, 5, 2), observe(2, 5, 3)});
  load(history, {observe(0, 5, 2)});
  EXPECT_EQ(contents(history),
            (decltype(contents(history)){
                {1, 0, 5, 1, false}, {2, 5, 5, 2, false}, {4, 5, kEndOfTime, 2, true}, {3, 5, 5, 3, false}}));
}

}  // namespace
}  // namespace samovar::keyed
