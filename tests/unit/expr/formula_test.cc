#include "expr/formula/formula.h"

#include <gtest/gtest.h>

#include "expr/sample_row.h"

namespace samovar::expr {
namespace {

std::string by_formula(const std::string& source, Type type) {
  return on_sample_row([&](const Projection& fields) { return Formula(source).bind(fields, type); });
}

void expect_formulas(Type type, const std::vector<std::pair<std::string, std::string>>& formulas) {
  for (const auto& [source, expected] : formulas) EXPECT_EQ(by_formula(source, type), expected) << source;
}

TEST(Formula, ComputesInDecimals) {
  expect_formulas(Type::BigNumber, {
                                       {"0.1 + 0.2", "0.3"},
                                       {"1 / 3 * 3", "1"},
                                       {"INT(1 / 3 * 3) + INT(-0.5)", "0"},
                                       {"2 / 3", "0.6666666666666666666666666666666667"},
                                       {"-2 ^ 2 + 50%", "4.5"},
                                       {"MOD(-7; 3) * 10 + MOD(7; -3)", "18"},
                                       {"EVEN(-0.1) * ODD(2)", "-6"},
                                       {"SUM({1; 2}; [b]; \"1,000\")", "1004.10"},
                                       {"9223372036854775807 + [i]", "9223372036854775814"},
                                       {"DATE(2024; 3; 1) - DATEVALUE(\"2024-02-28\")", "2"},
                                       {"DAYS(DATE(2024; 1; 1); DATE(2023; 12; 31))", "-1"},
                                       {"DATEDIF(DATE(2020; 5; 17); DATE(2024; 3; 1); \"ym\")", "9"},
                                       {"WEEKDAY(DATE(2024; 3; 3); 2)", "7"},
                                       {"SEARCH(\"l?e\"; [s])", "8"},
                                   });
}

TEST(Formula, DividesStraightToANumber) {
  expect_formulas(Type::Number,
                  {{"[b] / -3", "-0.36666666666666664"}, {"INT([i] / -2)", "-4.0"}, {"1E30 / 4", "2.5E29"}});
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "zero", by_formula("[i] / 0", Type::Number));
}

TEST(Formula, PassesNullOnUnlessItIsTestedFor) {
  expect_formulas(Type::String, {
                                    {"UPPER([none]) & \"x\"", "NULL"},
                                    {"IF([missing] > 1; \"a\"; \"b\")", "NULL"},
                                    {"IF(AND([i] < 0; [missing] > 1); \"a\"; \"b\")", "b"},
                                    {"IFNA([missing] + 1; \"none\")", "none"},
                                    {"IF(ISBLANK([none]); \"blank\"; 1 / 0)", "blank"},
                                    {"IF(ISERROR(FIND(\"z\"; [s])); \"no z\"; \"z\")", "no z"},
                                });
}

TEST(Formula, ConvertsEachBranchOnItsOwn) {
  expect_formulas(Type::String, {
                                    {"IF([i] > 1; [i]; \"x\") & \"\"", "7"},
                                    {"TEXT(IF([i] > 1; DATE(2024; 2; 29); \"x\"); \"dd.MM.yy\")", "29.02.24"},
                                    {"CHOOSE([i] - 5; 1; \"two\"; 3)", "two"},
                                    {"([i] = \"7.0\") & ([i] = \"x\") & IN([i]; {1; 7})", "TRUEFALSETRUE"},
                                    {"FIXED(1234.567; 1) & \" \" & DOLLAR(-2)", "1,234.6 ($2.00)"},
                                    {"SUBSTITUTE([s]; \"e\"; \"\"\"\"; 2) & PROPER(\"mcD o\")", " René\" LeeMcD O"},
                                });
}

TEST(Formula, KeepsADatePlusDaysADate) {
  EXPECT_EQ(by_formula("DATE(2024; 2; 28) + 2", Type::Date), by_formula("DATE(2024; 3; 1)", Type::Date));
}

TEST(Formula, FailsRatherThanGuess) {
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "neither a number nor a date", by_formula("[s] + 1", Type::Number));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "there is no function ROUND", by_formula("ROUND(1)", Type::Number));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "';' or ')'", by_formula("MAX(1, 2)", Type::Number));
  EXPECT_EQ(by_formula("EXACT(-1; 1)", Type::Boolean), "false");
  EXPECT_THROW(Formula::check_support("LOOKUP(1; {1}; {2})"), Error);
}

}  // namespace
}  // namespace samovar::expr
