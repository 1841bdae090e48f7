#include "value/decimal.h"

#include <random>

#include <gtest/gtest.h>

#include "base/error.h"
#include "value/java_number.h"

namespace samovar {
namespace {

Decimal decimal(std::string_view text) { return Decimal::parse(text).value(); }

TEST(Decimal, ReadsWhatJavaReads) {
  EXPECT_EQ(decimal("+1.50").to_plain_string(), "1.50");
  EXPECT_EQ(decimal("-.5e-2").to_plain_string(), "-0.005");
  EXPECT_EQ(decimal("12E+3").to_plain_string(), "12000");
  EXPECT_EQ(decimal("-0.000000000000000000000012345678901234567890123").scale(), 45);
  for (const auto* text : {"", "-", ".", "1.2.3", "1e", "1e 2", " 1", "NaN", "1E999999999"})
    EXPECT_FALSE(Decimal::parse(text)) << text;
}

TEST(Decimal, DividesExactlyOrTo34Digits) {
  EXPECT_EQ((decimal("1.00") / decimal("8")).to_plain_string(), "0.125");
  EXPECT_EQ((decimal("6.00") / decimal("-2")).to_plain_string(), "-3.00");
  EXPECT_EQ((decimal("2") / decimal("3")).to_plain_string(), "0." + std::string(33, '6') + "7");
  EXPECT_THROW(decimal("1") / decimal("0.0"), Error);
}

TEST(Decimal, SmallAndBigCoefficientsAgree) {
  // Trailing zeros force the same value onto mpdecimal.
  const auto widened = [](const Decimal& value) { return value.rescaled(value.scale() + 30, Rounding::Down); };
  std::mt19937_64 random(1);
  const auto any = [&] {
    return Decimal(static_cast<std::int64_t>(random()) >> (random() % 64), static_cast<int>(random() % 12) - 3);
  };
  for (int i = 0; i < 3000; ++i) {
    const Decimal a = any(), b = any(), wide = widened(a);
    ASSERT_EQ(a + b, wide + b);
    ASSERT_EQ(a - b, wide - b);
    ASSERT_EQ(a * b, wide * b);
    ASSERT_EQ(a <=> b, wide <=> b);
    ASSERT_EQ(a.to_double(), wide.to_double());
    if (b.sign() != 0) {
      ASSERT_EQ(a / b, wide / b);
      ASSERT_EQ(a % b, wide % b);
    }
    const auto mode = static_cast<Rounding>(i % 7);
    ASSERT_EQ(a.rescaled(2, mode), wide.rescaled(2, mode));
    Buffer small, big, stored;
    a.normalised().encode(small);
    wide.normalised().encode(big);
    ASSERT_EQ(small.view(), big.view());
    wide.encode(stored);
    ASSERT_EQ(Decimal::decode(stored.view()).to_plain_string(), wide.to_plain_string());
  }
}

TEST(JavaNumber, PrintsAsJava8Does) {
  EXPECT_EQ(java_string(100.0), "100.0");
  EXPECT_EQ(java_string(0.001), "0.001");
  EXPECT_EQ(java_string(-1e-4), "-1.0E-4");
  EXPECT_EQ(java_string(12345678.9), "1.23456789E7");
  EXPECT_EQ(java_string(0x1p60), "1.15292150460684698E18");
  EXPECT_EQ(java_string(2e23), "1.9999999999999998E23");
  EXPECT_EQ(java_string(Decimal::from_double(1e10)), "1.0E+10");
  EXPECT_EQ(java_string(Decimal::from_double(100)), "100.0");
  EXPECT_EQ(java_string(decimal("0.00000012")), "1.2E-7");
}

}  // namespace
}  // namespace samovar
