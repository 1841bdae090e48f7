#include <algorithm>
#include <cstring>
#include <ranges>

#include <fmt/ranges.h>

#include "db/mysql/driver.h"
#include "db/mysql/types.h"
#include "db/sql_text.h"

namespace samovar::db::mysql {
namespace {

using Kind = TableColumn::Kind;

/// Gathers chunks, and sends them when the load ends.
class GatheringLoader : public Loader {
 public:
  GatheringLoader(MysqlDriver& driver, const Table& table, const TableColumns& columns)
      : driver_(driver),
        source_(driver.source()),
        table_(table.sql_name),
        columns_(fmt::format("({})", fmt::join(columns | std::views::transform(&TableColumn::sql_name), ", "))) {}

  void send(std::string_view bytes) override { gathered_.append(bytes); }
  void abort() noexcept override { gathered_.clear(); }
  bool may_decline() const override { return true; }

  /// Whatever goes wrong, single INSERTs will tell better what it is, and in which row.
  bool finish() override {
    const Buffer bytes = std::exchange(gathered_, {});
    driver_.send("SAVEPOINT samovar_load");
    try {
      if (write(bytes.view())) return true;
    } catch (const Refusal&) {  // NOLINT(bugprone-empty-catch)
    }
    driver_.send("ROLLBACK TO SAVEPOINT samovar_load");
    return false;
  }

 protected:
  virtual bool write(std::string_view bytes) = 0;

  MysqlDriver& driver_;
  const Source source_;
  const std::string table_, columns_;

 private:
  Buffer gathered_;
};

/// LOAD DATA LOCAL turns errors into warnings and skips rows, so only a load without either counts.
class UploadLoader final : public GatheringLoader {
 public:
  UploadLoader(MysqlDriver& driver, const Table& table, const TableColumns& columns)
      : GatheringLoader(driver, table, columns) {
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (!columns[i]->nullable) required_.push_back(i);
    }
  }

  bool encode(const Batch& rows, Buffer& out) const override {
    // After a load that ends with NULL for a required column, MySQL refuses the next INSERT too, whatever it holds.
    for (const std::size_t index : required_) {
      const Column& column = rows.columns()[index];
      for (std::size_t row = 0; column.may_have_nulls() && row < column.size(); ++row) {
        if (column.is_null(row)) return false;
      }
    }
    SqlPrinter(rows, source_, false).print_lines(out);
    return true;
  }

 private:
  bool write(std::string_view bytes) override {
    driver_.send(fmt::format("LOAD DATA LOCAL INFILE 'rows' INTO TABLE {} CHARACTER SET utf8mb4 FIELDS TERMINATED BY "
                             "X'09' ESCAPED BY X'5C' LINES TERMINATED BY X'0A' {}",
                             table_, columns_),
                 bytes);
    return mysql_warning_count(driver_.handle()) == 0 &&
           std::cmp_equal(mysql_affected_rows(driver_.handle()), std::ranges::count(bytes, '\n'));
  }

  std::vector<std::size_t> required_;
};

/// INSERTs of many rows each. A chunk is a run of records: a row's size, and its values in brackets.
class ValuesLoader final : public GatheringLoader {
 public:
  ValuesLoader(MysqlDriver& driver, const Table& table, const TableColumns& columns)
      : GatheringLoader(driver, table, columns), pieces_(columns.size() + 1, ",") {
    pieces_.front() = "(";
    pieces_.back() = ")";
  }

  bool encode(const Batch& rows, Buffer& out) const override {
    const Literals literals(driver_.handle(), rows, source_);
    for (std::size_t row = 0; row < rows.rows(); ++row) {
      const std::size_t start = out.size();
      out.extend(sizeof(std::size_t));
      literals.fill(pieces_, row, out);
      const std::size_t size = out.size() - start - sizeof size;
      std::memcpy(out.data() + start, &size, sizeof size);
    }
    return true;
  }

 private:
  bool write(std::string_view bytes) override {
    const std::size_t most_bytes = std::min<std::size_t>(driver_.largest_packet() / 2, 1 << 20);
    while (!bytes.empty()) {
      std::string sql = fmt::format("INSERT INTO {} {} VALUES ", table_, columns_);
      for (std::size_t size = 0; !bytes.empty() && (size == 0 || sql.size() < most_bytes);) {
        if (size > 0) sql += ',';
        std::memcpy(&size, bytes.begin(), sizeof size);
        sql += bytes.substr(sizeof size, size);
        bytes.remove_prefix(sizeof size + size);
      }
      driver_.send(sql);
      if (mysql_warning_count(driver_.handle()) > 0) return false;
    }
    return true;
  }

  std::vector<std::string> pieces_;
};

/// Whether the text of such a field means to the column what its literal would.
bool loads_as_text(const Field& field, const TableColumn& column) {
  if (field.type == Type::Binary || column.base_type == "bit") return false;
  if (field.type == Type::String) return column.kind != Kind::Other || is_among(column.base_type, "enum set json");
  if (is_temporal(field.type)) return column.kind != Kind::Other;
  return column.kind != Kind::Other && column.kind != Kind::Date && column.kind != Kind::Time &&
         column.kind != Kind::Timestamp;
}

}  // namespace

std::unique_ptr<Loader> make_loader(MysqlDriver& driver, const Table& table, const TableColumns& columns,
                                    const Schema& fields, bool uploads) {
  for (std::size_t i = 0; i < columns.size(); ++i) uploads = uploads && loads_as_text(fields[i], *columns[i]);
  // LOAD DATA takes auto-increment keys in blocks, which leaves gaps.
  const auto is_generated = [&](const TableColumn& column) {
    return column.auto_increment && !std::ranges::contains(columns, &column);
  };
  if (uploads && std::ranges::none_of(table.columns, is_generated))
    return std::make_unique<UploadLoader>(driver, table, columns);
  return std::make_unique<ValuesLoader>(driver, table, columns);
}

}  // namespace samovar::db::mysql
