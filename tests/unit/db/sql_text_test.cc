#include "db/sql_text.h"

#include <gtest/gtest.h>

#include "base/error.h"
#include "db/dialect.h"

namespace samovar::db {
namespace {

using Texts = std::vector<std::string>;

TEST(SqlText, SplitsOnlyAtSemicolonsThatEndStatements) {
  const Syntax& postgres = postgres_dialect().syntax();
  EXPECT_EQ(split_script("a ';' \"b;\" /* ; /* ; */ ; */ c;; -- ;\n d;", postgres),
            (Texts{"a ';' \"b;\" /* ; /* ; */ ; */ c", "d"}));
  EXPECT_EQ(split_script("do $x$ a; $$; $x$; e'\\';'; '\\'; $1", postgres),
            (Texts{"do $x$ a; $$; $x$", "e'\\';'", "'\\'", "$1"}));
  EXPECT_EQ(split_script("'\\';' `;` # ;\n a; b --c\n d", mysql_dialect().syntax()),
            (Texts{"'\\';' `;` # ;\n a", "b\nd"}));
}

TEST(SqlText, KeepsTheBodyOfARoutineWhole) {
  const std::string routine = "create procedure p() begin if a then b; end if; case when c then d; end case; end";
  EXPECT_EQ(split_script(routine + "; begin; create table t (begin int); x", mysql_dialect().syntax()),
            (Texts{routine, "begin", "create table t (begin int)", "x"}));
}

TEST(SqlText, FindsParametersOutsideStringsAndComments) {
  const Syntax& postgres = postgres_dialect().syntax();
  EXPECT_EQ(split_at_parameters("a ?? '?' = ? -- ?\n or ?", postgres, 2), (Texts{"a ? '?' = ", " -- ?\n or ", ""}));
  EXPECT_THROW(split_at_parameters("a = ?", postgres, 2), Error);
}

TEST(SqlText, TellsNamesFromOtherText) {
  EXPECT_EQ(parts_of_name(R"(mart."5"" boxes")", {}), (Texts{"mart", "5\" boxes"}));
  for (const char* text : {"5\" boxes", "\"a\"; drop table t", "\"a\" -- b", "a.", "\"a", ""}) {
    EXPECT_EQ(parts_of_name(text, {}), Texts()) << text;
  }
}

}  // namespace
}  // namespace samovar::db
