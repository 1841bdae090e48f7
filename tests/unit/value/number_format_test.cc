#include "value/number_format.h"

#include <cmath>
#include <random>

#include <gtest/gtest.h>

#include "base/error.h"

namespace samovar {
namespace {

constexpr std::array kMasks{"#",   "0",     "#.##",     "0.00",      "#.00",    ".###",        "0.",
                            "000", "0,000", "#,##0.00", "#,####.0#", " 00;-00", "0.00;(0.00)", "####0.0#########"};

template <class T>
std::string printed(const NumberFormat& format, const T& value) {
  Buffer out;
  format.print(value, out);
  return std::string(out.view());
}

TEST(NumberFormat, ShortcutsPrintAsTheGeneralPathDoes) {
  std::mt19937_64 random(1);
  for (const auto* mask : kMasks) {
    const NumberFormat quick(mask), general = quick.without_shortcuts();
    for (int i = 0; i < 3000; ++i) {
      const std::int64_t whole = static_cast<std::int64_t>(random()) >> (random() % 64);
      const Decimal decimal(i % 2 == 0 ? whole : whole / 10 * 10 + (whole < 0 ? 1 : -1) * (whole / 10 == 0 ? 0 : 5),
                            static_cast<int>(random() % 14));
      const double number = i % 5 == 0 ? std::nextafter(decimal.to_double(), 0.0) : decimal.to_double();
      ASSERT_EQ(printed(quick, whole), printed(general, whole)) << mask;
      ASSERT_EQ(printed(quick, decimal), printed(general, decimal)) << mask;
      ASSERT_EQ(printed(quick, number), printed(general, number)) << mask << ' ' << decimal.to_plain_string();
    }
  }
}

TEST(NumberFormat, ShortcutsParseAsTheGeneralPathDoes) {
  constexpr std::string_view kAlphabet = "0123456789012345678901234567890123456789,,..-E ";
  std::mt19937 random(1);
  for (const NumberSymbols& symbols : {NumberSymbols{".", ","}, NumberSymbols{",", "."}, NumberSymbols{",", ","}}) {
    for (const auto* mask : {"", "#.##", "#,####"}) {
      const NumberFormat quick(mask, symbols), general = quick.without_shortcuts();
      for (int i = 0; i < 4000; ++i) {
        std::string text = i % 4 == 0 ? "-" : "";
        for (auto size = random() % 20; size > 0; --size) text += kAlphabet[random() % kAlphabet.size()];
        ASSERT_EQ(quick.parse_integer(text), general.parse_integer(text)) << text;
        ASSERT_EQ(quick.parse_number(text), general.parse_number(text)) << text;
        ASSERT_EQ(quick.parse_decimal(text).transform(&Decimal::to_plain_string),
                  general.parse_decimal(text).transform(&Decimal::to_plain_string))
            << text;
      }
    }
  }
}

TEST(NumberFormat, RoundsTheExactValueHalfToEven) {
  const NumberFormat cents("0.00");
  EXPECT_EQ(printed(cents, 2.675), "2.67");
  EXPECT_EQ(printed(cents, 0.125), "0.12");
  EXPECT_EQ(printed(cents, 0.005), "0.01");
  EXPECT_EQ(printed(cents, 9.995), "9.99");
  EXPECT_EQ(printed(cents, 9.996), "10.00");
  EXPECT_EQ(printed(cents, Decimal(2675, 3)), "2.68");
}

TEST(NumberFormat, RefusesWhatKettleMisreads) {
  using Misfit = NumberFormat::Misfit;
  const NumberFormat format("#,##0.00");
  EXPECT_EQ(format.parse_number("12,5").error(), Misfit::Grouping);
  EXPECT_EQ(format.parse_number("12,34,567").value(), 1234567);
  EXPECT_EQ(format.parse_number("1E999").error(), Misfit::Overflow);
  EXPECT_EQ(format.parse_integer("9223372036854775808").error(), Misfit::Overflow);
  EXPECT_EQ(format.parse_integer("-9223372036854775808").value(), std::numeric_limits<std::int64_t>::min());
  EXPECT_EQ(NumberFormat("#,##0.00", number_symbols(), true).parse_number("12,5 kg").value(), 125);
}

TEST(NumberFormat, RefusesMalformedMasks) {
  for (const auto* mask : {"#.##0,00", "0#", "0.0.0", "#,", "'0", "0E", "0%%", ";0"})
    EXPECT_THROW(NumberFormat{mask}, Error) << mask;
}

}  // namespace
}  // namespace samovar
