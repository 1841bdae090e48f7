#include "base/ascii.h"
#include "entries/database/table_entry.h"

namespace samovar {
namespace {

enum class Condition : std::uint8_t { Equal, Different, Smaller, SmallerOrEqual, Greater, GreaterOrEqual };

bool holds(Condition condition, std::int64_t count, std::int64_t limit) {
  using enum Condition;
  if (count == limit) return condition == Equal || condition == SmallerOrEqual || condition == GreaterOrEqual;
  if (count < limit) return condition == Different || condition == Smaller || condition == SmallerOrEqual;
  return condition == Different || condition == Greater || condition == GreaterOrEqual;
}

class EvaluateTableContent : public TableEntry {
  void declare(Declaration& o) override {
    using enum Condition;
    declare_table(o);
    o.choice("success_condition", condition_,
             {{"rows_count_equal", Equal},
              {"rows_count_different", Different},
              {"rows_count_smaller", Smaller},
              {"rows_count_smaller_equal", SmallerOrEqual},
              {"rows_count_greater", Greater},
              {"rows_count_greater_equal", GreaterOrEqual}},
             "Success when rows count", "How the count must compare with the limit.");
    o("limit", limit_, "Limit", "The number to compare with.").variables();
    o("is_custom_sql", uses_query_, "Custom SQL", "Counts the rows of a query, whatever their values.");
    o("custom_sql", query_, "SQL script", "That query.").names(Role::Sql);
    o("is_usevars", substitutes_, "Use variable substitution", "Substitutes variables in the query.");
    o("add_rows_result", adds_rows_, "Add rows to result", "Hands the query's rows to the next entry.");
    o("clear_result_rows", clears_rows_, "Clear list of result rows before execution",
      "Drops the rows of earlier entries.");
  }

  void run(Result& result) override {
    result.lines.read = uses_query_ ? rows_of_query(result) : rows_of_table();
    result.success =
        holds(condition_, static_cast<std::int64_t>(result.lines.read), ascii::integer(limit_).value_or(0));
    const bool false_is_error = context().variables().is_on("KETTLE_COMPATIBILITY_SET_ERROR_ON_SPECIFIC_JOB_ENTRIES");
    result.errors = !result.success && false_is_error ? 1 : 0;
  }

  std::uint64_t rows_of_table() const {
    const std::string sql = "SELECT COUNT(*) FROM " + database().table(table_name())->sql_name;
    return database().query(sql).rest().column(0).at(0).integer();
  }

  std::uint64_t rows_of_query(Result& result) const {
    if (clears_rows_) result.rows.clear();
    db::Cursor cursor = database().query(substitutes_ ? context().variables().substitute(query_) : query_);
    std::uint64_t count = 0;
    while (std::optional<Batch> rows = cursor.next()) {
      count += rows->rows();
      if (adds_rows_) result.rows.push_back(std::move(*rows));
    }
    return count;
  }

  Condition condition_ = Condition::Equal;
  std::string limit_, query_;
  bool uses_query_ = false, substitutes_ = false, adds_rows_ = false, clears_rows_ = false;
};

const RegisterEntry<EvaluateTableContent> kType({
    .id = "EVAL_TABLE_CONTENT",
    .name = "Evaluate rows number in a table",
    .category = "Conditions",
    .help = "Compares the number of rows of a table or query with a limit.",
});

}  // namespace
}  // namespace samovar
