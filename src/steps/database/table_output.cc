#include <map>
#include <mutex>

#include "db/ddl.h"
#include "db/inserter.h"
#include "engine/transformation_run.h"
#include "model/xml.h"
#include "steps/database/database_step.h"
#include "value/convert.h"
#include "value/default_mask.h"

namespace samovar {
namespace {

struct Mapping {
  std::string column, field;

  void declare(Declaration& o) {
    o("column_name", column, "Table field", "The column to fill.").injected_as("DATABASE_FIELD_NAME");
    o("stream_name", field, "Stream field", "The field that fills it.")
        .names(Role::Field)
        .injected_as("DATABASE_STREAM_NAME");
  }
};

/// The first copy of the step to get there empties the table, and the others wait for it.
struct Truncation {
  std::mutex mutex;
  bool done = false;
};

class TableOutput : public DatabaseStep {
  void declare(Declaration& o) override {
    declare_connection(o).injected_as("CONNECTIONNAME");
    o("schema", schema_, "Target schema", "The table's schema.").variables().injected_as("TARGET_SCHEMA");
    o("table", table_, "Target table", "The table to insert into.").names(Role::Table).injected_as("TARGET_TABLE");
    o("commit", commit_size_, "Commit size",
      "Rows between commits, if SAMOVAR_COMMIT is steps; 0 for one commit at the end.")
        .injected_as("COMMIT_SIZE");
    o("truncate", truncates_, "Truncate table", "Empties the table first, even if no row comes.")
        .injected_as("TRUNCATE_TABLE");
    o("ignore_errors", ignores_errors_, "Ignore insert errors",
      "Passes a refused row on without storing it. It needs batch updates off.")
        .injected_as("IGNORE_INSERT_ERRORS");
    o("use_batch", uses_batch_, "Use batch update for inserts", "Rows go in bulk either way.")
        .injected_as("USE_BATCH_UPDATE");
    o("specify_fields", maps_fields_, "Specify database fields",
      "Fills only the listed columns. Otherwise each field goes to its namesake.")
        .injected_as("SPECIFY_DATABASE_FIELDS");
    o.list("fields/field", mappings_, "Database fields", "Columns and the fields that fill them.");
    o("partitioning_enabled", partitions_, "Partition data over tables",
      "Adds a date to the table's name: sales_202401.")
        .injected_as("PARTITION_OVER_TABLES");
    o("partitioning_field", partition_field_, "Partitioning field", "The date that picks the table.")
        .names(Role::Field)
        .variables()
        .injected_as("PARTITIONING_FIELD");
    o("partitioning_daily", daily_, "Partition data per day", "One table for each day.");
    o("partitioning_monthly", monthly_, "Partition data per month", "One table for each month.");
    o("partition_per", period_, "Partition data per", "For metadata injection: DAY or MONTH.")
        .injected_as("PARTITION_DATA_PER");
    o("tablename_in_field", table_in_field_, "Is the name of the table defined in a field", "Each row names its table.")
        .injected_as("TABLE_NAME_DEFINED_IN_FIELD");
    o("tablename_field", table_field_, "Field that contains name of table", "The field that names the table.")
        .names(Role::Field)
        .variables()
        .injected_as("TABLE_NAME_FIELD");
    o("tablename_in_table", stores_table_field_, "Store the tablename field", "That field is stored too.");
    o("return_keys", returns_keys_, "Return auto-generated key", "Adds the key that the table gave each row.")
        .injected_as("RETURN_AUTO_GENERATED_KEY");
    o("return_field", key_field_, "Name of auto-generated key field", "The field to add.")
        .names(Role::NewField)
        .variables()
        .injected_as("AUTO_GENERATED_KEY_FIELD");
  }

  Effect effect() const override { return Effect::Undoable; }

  FieldUse needs(const FieldUse& following) const override {
    if (!maps_fields_) return FieldUse::all();
    FieldUse use = FieldUse(following).add(table_field_).add(partition_field_);
    for (const Mapping& mapping : mappings_) use.add(mapping.field);
    return use;
  }

  Schema fields(const InputFields& in) override { return with_key(in.main()); }

  std::vector<Ddl> missing_ddl(const InputFields& in) override {
    if (has_several_tables()) return {};
    const Schema incoming = in.main();
    bind(incoming);
    std::vector<Field> columns = incoming.select(stored_).to_vector();
    for (std::size_t i = 0; i < columns.size(); ++i) columns[i].name = columns_[i];
    db::TechnicalKey key;
    if (adds_key() && !database().find_table(sql_name(table_))) {
      key = {.name = key_field_, .auto_increment = true};
      columns.insert(columns.begin(), new_field(key_field_, Type::Integer));
    }
    std::vector<Ddl> ddl;
    for (std::string& statement : db::missing_columns_ddl(database(), sql_name(table_), Schema(columns), key)) {
      ddl.push_back({connection_, std::move(statement)});
    }
    return ddl;
  }

  Task<> run(Hops& hops) override {
    std::optional<Batch> batch = co_await hops.input().next();
    if (truncates_ && !has_several_tables()) truncate();
    if (batch) bind(batch->schema());
    const bool streams = !has_several_tables() && !adds_key() && !hops.handles_errors() && !ignores_errors() &&
                         database().commit_mode() != db::CommitMode::Steps;
    db::CommitPace pace(database(), commit_size_ > 0 ? commit_size_ : std::numeric_limits<std::int64_t>::max());
    for (; batch; batch = co_await hops.input().next()) {
      streams ? stream(hops, *batch) : pace.write(*batch, [&](const Batch& rows) { write(hops, rows); });
    }
    for (auto& [name, inserter] : inserters_) inserter.finish();
    pace.finish();
  }

  /// Rows go on before the server has taken them, but no step can reach the table without waiting for that.
  void stream(Hops& hops, const Batch& rows) {
    db::Inserter* inserter = &inserter_for(table_);
    hops.parallel([inserter, stored = columns_of(rows, stored_)] { return inserter->encode(stored); },
                  [this, inserter, &hops, rows](db::Chunk chunk) {
                    inserter->send(std::move(chunk));
                    context().counters().output += rows.rows();
                    hops.put(rows);
                  });
  }

  void write(Hops& hops, const Batch& rows) {
    Rejects rejects;
    if (hops.handles_errors()) reject_unreadable(rows, rejects);
    std::vector<Column> keys{Column::nulls(Type::Integer, 1)};
    std::vector<Column::Pick> picks(rows.rows());
    for (const auto& [table, members] : rows_by_table(rows, rejects)) {
      const bool tolerant = hops.handles_errors() || ignores_errors();
      Rejects refused;
      try {
        const Batch stored =
            members.size() == rows.rows() ? columns_of(rows, stored_) : columns_of(rows, stored_).take(members);
        keys.push_back(insert(table, stored, tolerant ? &refused : nullptr));
      } catch (db::Refusal& refusal) {
        if (!refusal.culprit || members.size() == rows.rows()) throw;
        throw Error(refusal.message()).at_row(rows.position(members.at(*refusal.culprit)));
      }
      for (const auto& [row, error] : refused) rejects.add(members[row], error);
      for (Row i = 0; i < members.size(); ++i) picks[members[i]] = {static_cast<std::uint32_t>(keys.size() - 1), i};
    }
    Batch out = adds_key() ? rows.plus(out_, Column::gather(keys, picks)) : rows;
    if (hops.handles_errors()) {
      out = without_rejected(hops, rows, out, rejects, "TOP001");
    } else {
      report_ignored(rows, rejects);
    }
    context().counters().output += out.rows();
    hops.put(std::move(out));
  }

  /// Gives the generated keys, if they are wanted.
  Column insert(const std::string& table, const Batch& rows, Rejects* rejects) {
    if (rejects != nullptr && has_several_tables() && !database().find_table(sql_name(table))) {
      for (std::size_t row = 0; row < rows.rows(); ++row)
        rejects->add(row, Error("There is no table {}.", sql_name(table)));
    } else if (adds_key()) {
      return inserter_for(table).insert_for_keys(rows, rejects);
    } else {
      inserter_for(table).insert(rows, rejects);
    }
    return Column::nulls(Type::Integer, rows.rows());
  }

  void reject_unreadable(const Batch& rows, Rejects& rejects) const {
    for (const std::size_t index : stored_) {
      const Column& column = rows.columns()[index];
      for (std::size_t row = column.first_unreadable(); row < column.size(); ++row) {
        if (column.is_unreadable(row))
          rejects.add(row, Error(std::string(column.notes()->text(row))).in_field(rows.schema()[index].name));
      }
    }
  }

  void report_ignored(const Batch& rows, const Rejects& rejects) {
    constexpr std::uint64_t kMostWarnings = 20;
    for (const auto& [row, error] : rejects) {
      if (++ignored_ <= kMostWarnings)
        context().log()(LogLevel::Basic, "Row {} was not inserted. {}", rows.position(row), error.message());
    }
    if (!rejects.empty()) context().tally("not inserted", rejects.size());
  }

  /// The tables in the order in which the rows name them.
  std::vector<std::pair<std::string, Rows>> rows_by_table(const Batch& rows, const Rejects& rejects) const {
    if (!has_several_tables()) return {{table_, rejects.others(rows.rows())}};
    const Column names = table_in_field_ ? texts_of(rows, table_field_) : periods_of(rows);
    std::vector<std::pair<std::string, Rows>> tables;
    std::map<std::string_view, std::size_t> places;
    for (const Row row : rejects.others(rows.rows())) {
      if (names.text(row).empty()) {
        throw Error("The field that picks the table is empty.")
            .in_field(table_in_field_ ? table_field_ : partition_field_)
            .at_row(rows.position(row));
      }
      const auto [place, is_new] = places.try_emplace(names.text(row), tables.size());
      if (is_new)
        tables.emplace_back(
            table_in_field_ ? std::string(names.text(row)) : fmt::format("{}_{}", table_, names.text(row)), Rows());
      tables[place->second].second.push_back(row);
    }
    return tables;
  }

  Column periods_of(const Batch& rows) const {
    const std::size_t index = rows.schema().index_of(partition_field_);
    const Field& field = rows.schema()[index];
    if (!is_temporal(field.type))
      throw Error("The partitioning field is a {}, not a Date.", name_of(field.type)).in_field(field.name);
    Rejects none;
    const Column dates = Converter(field, Type::Date).convert(rows.column(index), none).without_notes();
    const bool daily = period_.empty() ? daily_ : same_name(period_, "DAY");
    return Printer({.type = Type::Date, .mask = daily ? "yyyyMMdd" : "yyyyMM"}).print(dates);
  }

  void bind(const Schema& in) {
    stored_.clear();
    columns_.clear();
    if (maps_fields_) {
      for (const Mapping& mapping : mappings_) {
        stored_.push_back(in.index_of(mapping.field));
        columns_.push_back(mapping.column);
      }
    }
    const bool drops_table_field = table_in_field_ && !stores_table_field_;
    for (std::size_t i = 0; !maps_fields_ && i < in.size(); ++i) {
      if (drops_table_field && i == in.index_of(table_field_)) continue;
      stored_.push_back(i);
      columns_.push_back(in[i].name);
    }
    stored_fields_ = in.select(stored_);
    out_ = with_key(in);
  }

  db::Inserter& inserter_for(const std::string& name) {
    if (const auto known = inserters_.find(name); known != inserters_.end()) return known->second;
    const std::shared_ptr<const db::Table> table = database().table(sql_name(name));
    db::TableColumns columns;
    for (const std::string& column : columns_) columns.push_back(&database().column(*table, column));
    return inserters_.try_emplace(name, database(), table, columns, stored_fields_, context().name()).first->second;
  }

  void truncate() {
    Truncation& truncation = context().shared<Truncation>(context().name());
    const std::scoped_lock lock(truncation.mutex);
    if (!std::exchange(truncation.done, true))
      database().empty(*database().table(sql_name(table_)), is_transactional());
  }

  Schema with_key(const Schema& in) const {
    Field key = new_field(key_field_, Type::Integer, 10, 0);
    key.origin = context().name();
    return adds_key() ? in.plus(key) : in;
  }

  /// Kettle's "Make the transformation database transactional", under which it neither truncates nor batches.
  bool is_transactional() const {
    return xml::flag(context().run().transformation().element, "info/unique_connections");
  }
  std::string sql_name(std::string_view table) { return database().table_name(schema_, table); }
  bool adds_key() const { return returns_keys_ && !key_field_.empty(); }
  /// A refused batch fails Kettle's step whatever this option says.
  bool ignores_errors() const {
    return ignores_errors_ && !(uses_batch_ && commit_size_ > 0 && !returns_keys_ && !is_transactional());
  }
  bool has_several_tables() const {
    return table_in_field_ || (partitions_ && (daily_ || monthly_ || !period_.empty()) && !partition_field_.empty());
  }

  std::string schema_, table_, partition_field_, period_, table_field_, key_field_;
  std::int64_t commit_size_ = 1000;
  bool truncates_ = false, ignores_errors_ = false, uses_batch_ = false, maps_fields_ = false, returns_keys_ = false;
  bool partitions_ = false, daily_ = false, monthly_ = false, table_in_field_ = false, stores_table_field_ = false;
  std::vector<Mapping> mappings_;

  std::vector<std::size_t> stored_;
  std::vector<std::string> columns_;
  Schema stored_fields_, out_;
  std::map<std::string, db::Inserter> inserters_;
  std::uint64_t ignored_ = 0;
};

const RegisterStep<TableOutput> kType({
    .id = "TableOutput",
    .name = "Table output",
    .category = "Output",
    .help = "Inserts rows into a table, in bulk.",
});

}  // namespace
}  // namespace samovar
