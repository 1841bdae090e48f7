#include <algorithm>

#include "base/ascii.h"
#include "db/dialect.h"
#include "steps/database/database_step.h"

namespace samovar {
namespace {

class TableInput : public DatabaseStep {
  void declare(Declaration& o) override {
    declare_connection(o).injected_as("CONNECTIONNAME");
    o("sql", sql_, "SQL", "The query. Each ? takes a value from the step that supplies parameters.")
        .names(Role::Sql)
        .injected_as("SQL");
    o("limit", limit_, "Limit size", "The most rows to read for each execution; 0 for all.")
        .variables()
        .injected_as("LIMIT");
    o("lookup", parameter_step_, "Insert data from step", "The step whose fields are the query's parameters.")
        .names(Role::InputStep);
    o("execute_each_row", each_row_, "Execute for each row",
      "Runs the query once for each row of parameters. Otherwise all the rows make one list of parameters.")
        .injected_as("EXECUTE_FOR_EACH_ROW");
    o("variables_active", substitutes_, "Replace variables in script", "Substitutes variables in the query.")
        .injected_as("REPLACE_VARIABLES");
    o("lazy_conversion_active", unused_, "Enable lazy conversion", "Has no effect.").injected_as("LAZY_CONVERSION");
    o("cached_row_meta_active", unused_, "Store column info in step meta", "Has no effect: the database is asked.")
        .injected_as("CACHED_ROW_META");
    o.ignore("row-meta", "Spoon's copy of the query's fields");
  }

  Schema fields(const InputFields& in) override {
    const Schema row = parameter_step_.empty() ? Schema() : in.of(parameter_step_);
    // Without "for each row" there are as many rows of parameters as the query needs.
    std::vector<Field> parameters = row.to_vector();
    const std::string query = sql();
    const std::size_t marks =
        std::ranges::count(db::tokens_of(query, database().dialect().syntax()), "?", &db::Token::text);
    while (!each_row_ && !row.empty() && parameters.size() < marks)
      parameters.push_back(row[parameters.size() % row.size()]);
    return with_origin(database().describe(sql(), Schema(std::move(parameters))));
  }

  void start() override {
    if (sql_.empty()) throw Error("The step has no query.");
    database();
  }

  Task<> run(Hops& hops) override {
    if (parameter_step_.empty()) {
      if (!each_row_) co_await stream(hops, {});
    } else if (each_row_) {
      while (auto parameters = co_await hops.input(parameter_step_).next())
        co_await read_each(hops, std::move(*parameters));
    } else {
      co_await stream(hops, co_await all_parameters(hops));
    }
  }

  Task<Batch> all_parameters(Hops& hops) {
    std::vector<Field> fields;
    std::vector<Column> values;
    while (const auto batch = co_await hops.input(parameter_step_).next()) {
      for (std::size_t row = 0; row < batch->rows(); ++row) {
        for (std::size_t i = 0; i < batch->schema().size(); ++i) {
          fields.push_back(batch->schema()[i]);
          values.push_back(batch->column(i).slice(row, 1));
        }
      }
    }
    if (fields.empty()) throw Error("Step {} gave no row of parameters.", shown(parameter_step_));
    co_return Batch(Schema(std::move(fields)), std::move(values), 1);
  }

  /// A few queries are likely to be large, and are streamed. Many are sent ahead, a window at a time.
  Task<> read_each(Hops& hops, Batch parameters) {
    constexpr std::size_t kFew = 32, kMostRowsAhead = 1 << 16;
    if (parameters.schema().empty()) co_return;
    for (std::size_t first = 0; first < parameters.rows();) {
      const std::size_t rows_each = context().counters().input / std::max<std::size_t>(executions_, 1) + 1;
      const std::size_t window = std::min({executions_, kMostRowsAhead / rows_each, parameters.rows() - first});
      const std::size_t count = window < kFew ? 1 : window;
      if (count == 1) {
        co_await stream(hops, parameters.slice(first, 1));
      } else {
        database().query_each(
            sql(), parameters.slice(first, count), [&](const db::Matches& found) { put(hops, found.rows); }, limit());
        co_await hops.room();
      }
      first += count;
      executions_ += count;
    }
  }

  Task<> stream(Hops& hops, Batch parameters) {
    db::Cursor cursor = database().query(sql(), parameters, limit());
    while (const std::optional<Batch> rows = cursor.next()) {
      put(hops, *rows);
      co_await hops.room();
    }
  }

  void put(Hops& hops, const Batch& rows) {
    if (rows.schema() != read_) {
      read_ = rows.schema();
      out_ = with_origin(read_);
    }
    context().counters().input += rows.rows();
    hops.put(Batch(out_, rows.columns(), rows.rows()));
  }

  Schema with_origin(const Schema& schema) const {
    std::vector<Field> fields = schema.to_vector();
    for (Field& field : fields) field.origin = context().name();
    return Schema(std::move(fields));
  }

  std::string sql() const { return substitutes_ ? context().variables().substitute(sql_) : sql_; }
  std::uint64_t limit() const { return std::max<std::int64_t>(ascii::integer(limit_).value_or(0), 0); }

  std::string sql_, limit_, parameter_step_;
  bool each_row_ = false, substitutes_ = false, unused_ = false;
  Schema read_, out_;
  std::size_t executions_ = 0;
};

const RegisterStep<TableInput> kType({
    .id = "TableInput",
    .name = "Table input",
    .category = "Input",
    .help = "Reads the rows of a query.",
});

}  // namespace
}  // namespace samovar
