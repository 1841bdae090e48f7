#include "value/sort_key.h"

#include <cmath>
#include <limits>
#include <map>
#include <random>

#include <gtest/gtest.h>

#include "value/compare.h"

namespace samovar {
namespace {

Column column_of(Type type, const std::vector<Value>& values) {
  ColumnBuilder builder(type);
  for (const Value& value : values) builder.add(value);
  return builder.finish();
}

/// `ranks` lists values from the least up, with equal ones together. Every way to compare must agree with it.
void expect_order(Field field, const std::vector<std::vector<Value>>& ranks) {
  std::vector<Value> values;
  std::vector<int> rank_of_row;
  for (int rank = 0; const auto& equals : ranks) {
    values.insert(values.end(), equals.begin(), equals.end());
    rank_of_row.resize(values.size(), rank++);
  }
  const Column column = column_of(field.type, values);
  const TextRules rules{.ignore_case = field.ignore_case};
  const Comparer comparer(column, column, rules);
  for (const bool descending : {false, true}) {
    field.descending = descending;
    const KeyFields keys{Schema({field})};
    const Column sort_keys = keys.sort_keys({&column, 1}, values.size());
    const Rows ids = KeyIndex().insert(keys.hash_keys({column}, values.size()));
    for (std::size_t i = 0; i < values.size(); ++i) {
      EXPECT_EQ(ids[i], rank_of_row[i]) << "row " << i;
      for (std::size_t j = 0; j < values.size(); ++j) {
        SCOPED_TRACE(fmt::format("rows {} and {}", i, j));
        const auto expected = rank_of_row[i] <=> rank_of_row[j];
        EXPECT_EQ(sort_keys.text(i) <=> sort_keys.text(j), descending ? 0 <=> expected : expected);
        EXPECT_EQ(sort_keys.text(i).starts_with(sort_keys.text(j)), expected == 0);
        if (field.collator_strength >= 0 || field.trim != Trim::None) continue;
        EXPECT_EQ(comparer(i, j) <=> 0, expected);
        EXPECT_EQ(compare(values[i], values[j], rules) <=> 0, expected);
      }
    }
  }
}

Value text(std::string value) { return Value::text(std::move(value)); }
Value big(std::string_view digits) { return Value::big_number(Decimal::parse(digits).value()); }

TEST(Order, OfIntegers) {
  std::vector<std::vector<Value>> ranks{{Value()}};
  using Limits = std::numeric_limits<std::int64_t>;
  for (const std::int64_t n : {Limits::min(), -65537L, -257L, -256L, -2L, -1L, 0L, 1L, 255L, 256L, Limits::max()})
    ranks.push_back({Value::integer(n)});
  expect_order({.type = Type::Integer}, ranks);
}

TEST(Order, OfNumbersIsJavas) {
  std::vector<std::vector<Value>> ranks{{Value()}};
  for (const double n : {-HUGE_VAL, -1.5, -1e-300, -0.0, 0.0, 5e-324, 2.0, HUGE_VAL})
    ranks.push_back({Value::number(n)});
  ranks.push_back({Value::number(std::nan("")), Value::number(-std::nan("1"))});
  expect_order({.type = Type::Number}, ranks);
}

TEST(Order, OfBigNumbersIgnoresScale) {
  expect_order({.type = Type::BigNumber}, {{Value()},
                                           {big("-1E+30"), big("-1000000000000000000000000000000.0")},
                                           {big("-10")},
                                           {big("-1.55")},
                                           {big("-1.5"), big("-1.50")},
                                           {big("0"), big("0.00")},
                                           {big("0.000123456789012345678901234567890")},
                                           {big("0.001")},
                                           {big("1.5"), big("1.500000000000000000000000")},
                                           {big("100"), big("1E+2")},
                                           {big("123456789012345678901234E+3"), big("123456789012345678901234000")}});
}

TEST(Order, OfTextsIsByUtf16Unit) {
  expect_order({.type = Type::String}, {{Value(), text("")},
                                        {text(std::string(1, '\0'))},
                                        {text(" ")},
                                        {text("B")},
                                        {text("a")},
                                        {text("ab")},
                                        {text(std::string(300, 'b'))},
                                        {text("é")},
                                        {text("😀")},
                                        {text("\uff21")}});
}

TEST(Order, IgnoringCaseFoldsToLowerCase) {
  expect_order({.type = Type::String, .ignore_case = true},
               {{text("_")}, {text("a"), text("A")}, {text("B")}, {text("É"), text("é")}, {text("Σ"), text("ς")}});
}

TEST(Order, ObeysTheFieldsTrim) {
  expect_order({.type = Type::String, .trim = Trim::Right}, {{text(" a")}, {text("a"), text("a \t")}, {text("b")}});
}

TEST(Order, ByCollatorPassesOverSpacesAndHyphensAsJavaDoes) {
  expect_order(
      {.type = Type::String, .collator_strength = 0},
      {{text("_")}, {text("1")}, {text("ab"), text("A b"), text("á-b")}, {text("a c")}, {text("Éclair")}, {text("z")}});
  expect_order({.type = Type::String, .collator_strength = 2}, {{text("a")}, {text("A")}, {text("á")}, {text("b")}});
}

TEST(Order, OfBinariesIsByLengthAndThenSignedBytes) {
  const auto bytes = [](std::string value) { return Value::text(std::move(value), Type::Binary); };
  expect_order({.type = Type::Binary}, {{Value()}, {bytes("")}, {bytes("\xff")}, {bytes("z")}, {bytes("aa")}});
}

TEST(KeyIndex, TellsAnEmptyTextFromNullOnlyWhenExact) {
  const Column column = column_of(Type::String, {Value(), text("")});
  EXPECT_EQ(KeyIndex().insert(Keys({&column, 1}, 2)), (Rows{0, 0}));
  EXPECT_EQ(KeyIndex().insert(Keys({&column, 1}, 2, Equality::Exact)), (Rows{0, 1}));
}

TEST(KeyIndex, AgreesWithAMapAsItGrows) {
  for (const Type type : {Type::Integer, Type::String}) {
    std::mt19937 random(1);  // NOLINT(cert-msc*): the test must repeat
    KeyIndex index;
    std::map<std::int64_t, Row> model;
    for (int round = 0; round < 20; ++round) {
      std::vector<Value> values;
      Rows found, ids;
      const auto known = static_cast<Row>(model.size());
      for (int i = 0; i < 2000; ++i) {
        const auto n = static_cast<std::int64_t>(random() % 30000);
        values.push_back(type == Type::Integer ? Value::integer(n) : text(std::to_string(n)));
        ids.push_back(model.try_emplace(n, model.size()).first->second);
        found.push_back(ids.back() < known ? ids.back() : kNoRow);
      }
      const Column column = column_of(type, values);
      const Keys keys({&column, 1}, values.size());
      ASSERT_EQ(index.find(keys), found);
      ASSERT_EQ(index.insert(keys), ids);
    }
  }
}

}  // namespace
}  // namespace samovar
