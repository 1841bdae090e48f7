#include "value/date_format.h"

#include <chrono>
#include <random>

#include <gtest/gtest.h>

#include "base/error.h"

namespace samovar {
namespace {

std::string printed(const DateFormat& format, Timestamp instant) {
  Buffer out;
  format.print(instant, out);
  return std::string(out.view());
}

DateFormat in_utc(std::string_view mask) { return {mask, {.zone = TimeZone()}}; }

std::string read_as(std::string_view mask, std::string_view text) {
  const auto instant = in_utc(mask).parse(text);
  return instant ? printed(in_utc("yyyy-MM-dd HH:mm"), *instant) : "refused";
}

TEST(Calendar, ProlepticDatesAreTheStandardLibrarys) {
  for (int day = -800'000; day < 3'000'000; day += 97) {
    const std::chrono::year_month_day expected{std::chrono::sys_days(std::chrono::days(day))};
    const CivilDate date = civil_date(day, Calendar::Proleptic);
    ASSERT_EQ(date,
              (CivilDate{static_cast<int>(expected.year()), static_cast<int>(static_cast<unsigned>(expected.month())),
                         static_cast<int>(static_cast<unsigned>(expected.day()))}));
    ASSERT_EQ(day_number(date, Calendar::Proleptic), day);
    ASSERT_EQ(day_number(civil_date(day)), day);
  }
}

TEST(Calendar, TenDaysOf1582AreMissing) {
  EXPECT_EQ(day_number({1582, 10, 15}) - day_number({1582, 10, 4}), 1);
  EXPECT_FALSE(exists({1582, 10, 10}));
  EXPECT_TRUE(exists({1500, 2, 29}));
  EXPECT_FALSE(exists({1500, 2, 29}, Calendar::Proleptic));
}

TEST(Calendar, DaysAreAddedOnTheWallClock) {
  const TimeZone madrid = TimeZone::named("Europe/Madrid");
  const auto at = [&](CivilTime time) { return madrid.to_instant(local_time(time)); };
  EXPECT_EQ(add_to_date(at({2024, 3, 30, 12}), DateUnit::Day, 1, madrid), at({2024, 3, 31, 12}));
  EXPECT_EQ(add_to_date(at({2024, 3, 30, 12}), DateUnit::Hour, 24, madrid), at({2024, 3, 31, 13}));
  EXPECT_EQ(add_to_date(at({2024, 1, 31}), DateUnit::Month, 1, madrid), at({2024, 2, 29}));
  EXPECT_EQ(add_to_date(0, DateUnit::Year, std::int64_t{1} << 40, madrid), std::nullopt);
  EXPECT_FALSE(madrid.has(local_time({2024, 3, 31, 2, 30})));
  EXPECT_EQ(madrid.offset_at(at({2024, 10, 27, 2, 30})), kMillisPerHour);
  EXPECT_EQ(madrid.offset_at(at({2500, 7, 1})), 2 * kMillisPerHour);
  EXPECT_THROW(TimeZone::named("Europe/Madird"), Error);
}

TEST(DateFormat, ShortcutsAgreeWithTheGeneralPath) {
  std::mt19937_64 random(1);
  for (const auto* mask :
       {"yyyy-MM-dd", "yyyyMMdd", "dd/MM/yyyy HH:mm", "yyyy/MM/dd HH:mm:ss.SSS", "HH:mm:ss", "yyyy年MM月dd日"}) {
    for (const auto* zone : {"UTC", "America/Sao_Paulo"}) {
      const DateFormat quick(mask, {.zone = TimeZone::named(zone), .lenient = zone[0] == 'U'});
      const DateFormat general = quick.without_shortcuts();
      for (int i = 0; i < 1500; ++i) {
        const Timestamp instant{static_cast<std::int64_t>(random()) >> (i % 2 == 0 ? 15 : 22), 0};
        std::string text = printed(quick, instant);
        ASSERT_EQ(text, printed(general, instant));
        if (i % 3 > 0) text[random() % text.size()] = "0123456789/:- x\xff"[random() % 16];
        ASSERT_EQ(quick.parse(text), general.parse(text)) << text;
      }
    }
  }
}

TEST(DateFormat, OnlyATimeMayTrail) {
  for (const auto* rest : {" 10:11", "T10:11:12.5Z", " 3:04 PM", "T10:11:12+02:00", " "})
    EXPECT_EQ(read_as("yyyy-MM-dd", std::string("2024-01-05") + rest), "2024-01-05 00:00") << rest;
  for (const auto* rest : {"x", " to 2024-02-01", "-07", "/2024-02-01"})
    EXPECT_EQ(read_as("yyyy-MM-dd", std::string("2024-01-05") + rest), "refused") << rest;
  EXPECT_EQ(read_as("yyyy-MM-dd HH:mm", "2024-01-05 10:11:12.0"), "2024-01-05 10:11");
  EXPECT_EQ(read_as("yyyy-MM-dd HH:mm", "2024-01-05 10:11 PM"), "refused");
}

TEST(DateFormat, AWeekYearNeedsAWeek) {
  EXPECT_EQ(read_as("YYYY-ww", "2024-10"), "2024-03-03 00:00");
  EXPECT_EQ(read_as("YYYY-MM-dd", "2024-03-05"), "2024-03-05 00:00");
}

TEST(DateFormat, FractionsKeepTheirLeadingZeros) {
  const DateFormat micros("ss.SSSSSS", {.zone = TimeZone(), .nanos = true});
  EXPECT_EQ(printed(micros, {50, 0}), "00.050000");
  EXPECT_EQ(micros.parse("00.050007").value(), (Timestamp{50, 7000}));
}

}  // namespace
}  // namespace samovar
