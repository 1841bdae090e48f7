#include "value/text.h"

#include <gtest/gtest.h>

namespace samovar {
namespace {

TEST(Text, CountsUtf16Units) {
  EXPECT_EQ(text::length("aé😀"), 4U);
  EXPECT_EQ(text::substring("aé😀b", 1, 4), "é😀");
  EXPECT_EQ(text::substring("abc", 2, 9), "c");
  EXPECT_EQ(text::substring("abc", 5), "");
  EXPECT_EQ(text::from_utf16(text::to_utf16("aé😀")), "aé😀");
}

TEST(Text, TrimsJavasWhitespace) {
  EXPECT_EQ(text::trimmed("\t\u2003é \r\n"), "é");
  EXPECT_EQ(text::trimmed("\u00a0a ", Trim::Left), "\u00a0a ");
}

TEST(Text, ChangesCase) {
  EXPECT_EQ(text::upper("straße"), "STRASSE");
  EXPECT_EQ(text::lower("ÉCOLE"), "école");
  EXPECT_EQ(text::upper("àþ÷É×"), "ÀÞ÷É×");
  EXPECT_EQ(text::lower("ÀÞ÷é×"), "àþ÷é×");
  EXPECT_EQ(text::upper("éÿµ"), "ÉŸΜ");
  EXPECT_TRUE(text::equal_ignoring_case("É", "é"));
  Buffer out;
  text::append_capitalised("éMILE o'neil_x", out);
  EXPECT_EQ(out.view(), "Émile O'Neil_x");
}

}  // namespace
}  // namespace samovar
