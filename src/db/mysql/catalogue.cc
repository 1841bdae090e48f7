#include "db/mysql/catalogue.h"

#include <mariadb/mysqld_error.h>

#include <algorithm>
#include <map>

#include "base/ascii.h"
#include "db/dialect.h"
#include "db/mysql/types.h"

namespace samovar::db::mysql {
namespace {

using Equality = TableColumn::Equality;
using Kind = TableColumn::Kind;

constexpr std::string_view kTableQuery = R"(
  SELECT t.table_type = 'VIEW', COALESCE(e.transactions, 'YES') = 'YES', t.table_rows,
    EXISTS (SELECT 1 FROM information_schema.triggers WHERE event_object_schema = ? AND event_object_table = ?)
  FROM information_schema.tables t LEFT JOIN information_schema.engines e ON e.engine = t.engine
  WHERE t.table_schema = ? AND t.table_name = ?)";

Kind kind_of(std::string_view type) {
  if (type.ends_with("int") && !type.ends_with("point")) return Kind::Integer;
  if (type.ends_with("text") || type == "varchar") return Kind::Text;
  if (type.ends_with("blob") || type == "varbinary") return Kind::Binary;
  static const std::map<std::string_view, Kind> kKinds = {
      {"decimal", Kind::Decimal},    {"float", Kind::Float},        {"double", Kind::Double},
      {"char", Kind::Char},          {"date", Kind::Date},          {"time", Kind::Time},
      {"datetime", Kind::Timestamp}, {"timestamp", Kind::Timestamp}};
  const auto found = kKinds.find(type);
  return found == kKinds.end() ? Kind::Other : found->second;
}

Equality equality_of(const TableColumn& column) {
  if (column.kind == Kind::Other) return Equality::ServerDecides;
  if (column.collation.empty()) return Equality::Exact;
  if (!column.collation.ends_with("_bin")) return Equality::ServerDecides;
  const bool pads = !column.collation.contains("_0900_") && !column.collation.contains("_nopad_");
  return pads ? Equality::IgnoresTrailingSpace : Equality::Exact;
}

/// `listed` is its row of SHOW FULL COLUMNS.
TableColumn column_from(const MYSQL_FIELD& described, const std::vector<std::string>& listed, const Source& source) {
  TableColumn column{.name = listed[0],
                     .sql_type = listed[1],
                     .base_type = listed[1].substr(0, listed[1].find_first_of("( ")),
                     .collation = listed[2],
                     .field = field_of(described, source),
                     .nullable = listed[3] == "YES",
                     .auto_increment = listed[6].contains("auto_increment")};
  column.kind = kind_of(column.base_type);
  column.equality = equality_of(column);
  if (column.base_type == "char" || column.base_type == "varchar" || column.kind == Kind::Decimal)
    column.length = column.field.length;
  const bool has_scale = column.kind == Kind::Integer || column.kind == Kind::Decimal || column.kind == Kind::Time ||
                         column.kind == Kind::Timestamp ||
                         (column.kind != Kind::Other && column.sql_type.contains(','));
  if (has_scale) column.scale = static_cast<int>(described.decimals);
  return column;
}

void read_indexes(MysqlDriver& driver, std::string_view name, Table& table) {
  constexpr std::size_t kNonUnique = 1, kName = 2, kPosition = 3, kColumn = 4, kPrefix = 7;
  bool is_plain = true;
  for (const std::vector<std::string>& row : driver.ask(fmt::format("SHOW INDEX FROM {}", name))) {
    if (row[kPosition] == "1") {
      table.indexes.push_back({.unique = row[kNonUnique] == "0", .primary = row[kName] == "PRIMARY"});
      is_plain = true;
    }
    const auto column = std::ranges::find(table.columns, row[kColumn], &TableColumn::name);
    is_plain = is_plain && column != table.columns.end();
    if (is_plain) table.indexes.back().columns.push_back(column - table.columns.begin());
    if (!is_plain || !row[kPrefix].empty()) table.indexes.back().unique = false;
  }
  std::erase_if(table.indexes, [](const Index& index) { return index.columns.empty(); });
}

}  // namespace

std::optional<Table> find_table(MysqlDriver& driver, std::string_view name) {
  Answer listed;
  try {
    listed = driver.ask(fmt::format("SHOW FULL COLUMNS FROM {}", name));
  } catch (const Refusal&) {
    const unsigned code = driver.last_error();
    if (code == ER_NO_SUCH_TABLE || code == ER_BAD_DB_ERROR || code == ER_WRONG_TABLE_NAME) return std::nullopt;
    throw;
  }
  std::string columns;
  for (const auto& row : listed)
    columns += (columns.empty() ? "" : ", ") + quoted_name(row[0], mysql_dialect().syntax());
  const std::vector<std::string> session = driver.ask("SELECT DATABASE(), @@sql_mode, @@lower_case_table_names").at(0);
  std::vector<std::string> parts =
      parts_of_name(session[2] == "0" ? std::string(name) : ascii::lower(name), mysql_dialect().syntax());
  if (parts.size() == 1) parts.insert(parts.begin(), session[0]);
  Table table{.id = fmt::format("{} {}.{}", driver.source().site, parts[0], parts[1])};

  driver.send(fmt::format("SELECT {} FROM {} LIMIT 0", columns, name));
  const Reply described = driver.rows();
  const bool truncates = mariadb_connection(driver.handle()) != 0 ? !session[1].contains("TIME_ROUND_FRACTIONAL")
                                                                  : session[1].contains("TIME_TRUNCATE_FRACTIONAL");
  for (std::size_t i = 0; i < listed.size(); ++i) {
    table.columns.push_back(column_from(mysql_fetch_fields(described.get())[i], listed[i], driver.source()));
    table.columns.back().truncates_time = truncates;
  }
  read_indexes(driver, name, table);

  for (const auto& facts : driver.ask(kTableQuery, {parts[0], parts[1], parts[0], parts[1]})) {  // None if temporary.
    table.is_view = facts[0] == "1";
    table.can_roll_back = facts[1] == "1";
    table.estimated_rows = table.is_view ? Table::kRowsOfAView : ascii::integer(facts[2]).value_or(0);
    table.has_triggers = facts[3] == "1";
  }
  table.takes_bulk = table.can_roll_back && !table.is_view && !table.has_triggers;
  return table;
}

}  // namespace samovar::db::mysql
