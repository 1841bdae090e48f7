#include "steps/database/database_step.h"
#include "steps/database/query_join.h"

namespace samovar {
namespace {

class DatabaseJoin : public DatabaseStep {
  void declare(Declaration& o) override {
    declare_connection(o);
    o("sql", sql_, "SQL", "The query, with a ? for each parameter.").names(Role::Sql);
    o("rowlimit", limit_, "Number of rows to return", "The most rows to join to each row; 0 for all.");
    o("outer_join", outer_, "Outer join", "A row that finds nothing goes on, with NULLs.");
    o("replace_vars", substitutes_, "Replace variables", "Substitutes variables in the query.");
    o.list(
        "parameter/field", parameters_,
        [](Declaration& item, std::string& name) {
          item("name", name, "Parameter fieldname", "The field for the next question mark.").names(Role::Field);
          item.ignore("type", "the field's own type is used, as in Kettle");
        },
        "Parameters", "The fields for the question marks, in order.");
  }

  FieldUse needs(const FieldUse& following) const override {
    FieldUse use = following;
    for (const std::string& parameter : parameters_) use.add(parameter);
    return use;
  }

  Schema fields(const InputFields& in) override { return in.main().plus(found(in.main()).fields()); }

  Task<> run(Hops& hops) override {
    while (const auto batch = co_await hops.input().next()) {
      // Few rows at first, in case each finds very many.
      for (std::size_t first = 0; first < batch->rows();) {
        const std::size_t count = std::min(window_, batch->rows() - first);
        const std::uint64_t found = join(hops, batch->slice(first, count));
        window_ = std::clamp<std::size_t>(count * kRowsAhead / (found + 1), 1,
                                          16 * window_ < kRowsAhead ? 16 * window_ : kRowsAhead);
        first += count;
        co_await hops.room();
      }
    }
  }

  std::uint64_t join(Hops& hops, const Batch& rows) {
    Rejects rejects;
    QueryJoin join(hops, rows, outer_, rejects, [&]() -> const Schema& { return found(rows.schema()); });
    std::uint64_t count = 0;
    const auto receive = [&](const db::Matches& matches) {
      found_ = matches.rows.schema();
      count += matches.rows.rows();
      join.add(matches);
    };
    database().query_each(sql(), columns_of(rows, rows.schema().indexes_of(parameters_)), receive,
                          std::max<std::int64_t>(limit_, 0), hops.handles_errors() ? &rejects : nullptr);
    join.finish();
    reject(hops, rows, rejects, "DBJOIN001");
    context().counters().input += count;
    return count;
  }

  const Schema& found(const Schema& in) {
    if (!found_) found_ = database().describe(sql(), in.select(in.indexes_of(parameters_)));
    return *found_;
  }

  std::string sql() const { return substitutes_ ? context().variables().substitute(sql_) : sql_; }

  static constexpr std::size_t kRowsAhead = 1 << 16;

  std::string sql_;
  std::int64_t limit_ = 0;
  bool outer_ = false, substitutes_ = false;
  std::vector<std::string> parameters_;
  std::optional<Schema> found_;
  std::size_t window_ = 16;
};

const RegisterStep<DatabaseJoin> kType({
    .id = "DBJoin",
    .name = "Database join",
    .category = "Lookup",
    .help = "Runs a query for each row, with its fields as parameters, and joins the row to the results.",
});

}  // namespace
}  // namespace samovar
