#include <algorithm>

#include <fmt/ranges.h>

#include "base/ascii.h"
#include "db/dialect.h"
#include "db/postgres/driver.h"

namespace samovar::db::postgres {
namespace {

/// The names that look like functions; nothing if the query's plan may depend on its parameters' values.
std::optional<std::string> functions_in(std::string_view sql) {
  const std::vector<Token> tokens = tokens_of(sql, postgres_dialect().syntax());
  std::string names;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const std::string word = ascii::upper(tokens[i].text);
    if (is_among(word, "LIKE ILIKE SIMILAR ~ OR CASE COALESCE NULLIF FOR TABLESAMPLE")) return std::nullopt;
    if (i + 1 == tokens.size() || !tokens[i + 1].is("(")) continue;
    if (tokens[i].kind == Token::Kind::QuotedName) return std::nullopt;
    names += ascii::lower(word) + ' ';
  }
  return names;
}

/// A column as the text of an array; nothing if it has a value that such a text cannot hold.
std::optional<std::string> array_of(const Batch& rows, std::size_t index, const SqlPrinter& printer) {
  const Column& column = rows.columns()[index];
  if (column.type() == Type::Binary || (column.type() == Type::String && column.all_bytes().contains('\0')))
    return std::nullopt;
  std::string array = "{";
  Buffer value;
  for (std::size_t row = 0; row < rows.rows(); ++row) {
    if (column.is_null(row)) {
      array += "NULL,";
      continue;
    }
    value.clear();
    printer.print(index, row, value);
    array += '"';
    for (const char c : value.view()) {
      if (c == '"' || c == '\\') array += '\\';
      array += c;
    }
    array += "\",";
  }
  array.back() = '}';
  return array;
}

/// The query for all rows at once, whose last column is the row's number; nothing if a function in it is volatile.
std::optional<std::string> lateral_query(PostgresDriver& driver, const Series& series, const std::string& functions) {
  const std::string& sql = series.statements[0];
  const Parameters parameters(series.parameters, driver.source(), series.untyped_strings);
  driver.checked(PQprepare(driver.handle(), "", numbered(sql, parameters.size()).c_str(), parameters.size(),
                           parameters.types.data()));
  const Reply described = driver.checked(PQdescribePrepared(driver.handle(), ""));
  std::string question =
      "SELECT EXISTS (SELECT FROM pg_proc WHERE provolatile = 'v' AND proname = ANY (string_to_array(?, ' ')::name[]))";
  for (int i = 0; i < parameters.size(); ++i)
    question += fmt::format(", format_type({}, -1)", PQparamtype(described.get(), i));
  const std::vector<std::string> facts = driver.ask(question, {functions}).at(0);
  if (facts[0] == "t" || std::ranges::any_of(facts, [](const std::string& type) { return type.ends_with(']'); }))
    return std::nullopt;

  const std::vector<std::string> pieces = split_at_parameters(sql, postgres_dialect().syntax(), parameters.size());
  std::string body = pieces[0];
  std::vector<std::string> arrays, names;
  for (std::size_t i = 1; i < pieces.size(); ++i) {
    arrays.push_back(fmt::format("${}::{}[]", i, facts[i]));
    body += fmt::format(" (samovar.{}) {}", names.emplace_back(fmt::format("samovar_{}", i)), pieces[i]);
  }
  // OFFSET keeps the planner from merging the two levels, and so keeps the order of both.
  return fmt::format(
      "SELECT found.*, samovar_row FROM unnest({}) WITH ORDINALITY AS samovar({}, samovar_row), "
      "LATERAL (SELECT * FROM ({}\n) AS found LIMIT {} OFFSET 0) AS found",
      fmt::join(arrays, ", "), fmt::join(names, ", "), body, series.limit > 0 ? std::to_string(series.limit) : "ALL");
}

std::vector<Executed> hand_over(PostgresDriver& driver, const Series& series, const PGresult* reply) {
  Layout layout = driver.layout_of(reply);
  std::vector<Field> fields = layout.schema.to_vector();
  fields.pop_back();
  layout.types.pop_back();
  layout.schema = Schema(std::move(fields));

  std::vector<Executed> done(series.size());
  MatchBuilder matches(series);
  matches.start(0, layout.schema);
  for (int row = 0; row < PQntuples(reply); ++row) {
    const auto execution =
        static_cast<std::size_t>(ascii::integer(PQgetvalue(reply, row, PQnfields(reply) - 1)).value_or(0) - 1);
    ++done.at(execution).rows;
    layout.add_row(reply, row, matches.rows());
    matches.end_row(execution);
  }
  matches.flush();
  return done;
}

}  // namespace

std::optional<std::vector<Executed>> run_as_one_query(PostgresDriver& driver, const Series& series) {
  constexpr std::size_t kWorthwhile = 64;
  if (!series.receive || series.statements.size() != 1 || series.size() < kWorthwhile) return std::nullopt;
  const std::optional<std::string> functions = functions_in(series.statements[0]);
  if (!functions || !only_reads(series.statements[0], postgres_dialect().syntax())) return std::nullopt;

  const SqlPrinter printer(series.parameters, driver.source(), true);
  std::vector<std::string> arrays;
  for (std::size_t i = 0; i < series.parameters.schema().size(); ++i) {
    std::optional<std::string> array = array_of(series.parameters, i, printer);
    if (!array) return std::nullopt;
    arrays.push_back(std::move(*array));
  }
  std::vector<const char*> values;
  for (const std::string& array : arrays) values.push_back(array.c_str());

  Reply reply;
  driver.ask("SAVEPOINT samovar_join");
  try {
    if (const std::optional<std::string> sql = lateral_query(driver, series, *functions)) {
      reply = driver.checked(PQexecParams(driver.handle(), sql->c_str(), static_cast<int>(values.size()), nullptr,
                                          values.data(), nullptr, nullptr, 0));
    }
  } catch (const Refusal&) {  // One by one, the query either works or shows which row is to blame.
    driver.ask("ROLLBACK TO SAVEPOINT samovar_join");
  }
  driver.ask("RELEASE SAVEPOINT samovar_join");
  return reply ? std::optional(hand_over(driver, series, reply.get())) : std::nullopt;
}

}  // namespace samovar::db::postgres
