#include "engine/log_tables/run_log.h"

#include <unistd.h>

#include <array>
#include <deque>
#include <mutex>
#include <random>

#include "base/ascii.h"
#include "db/dialect.h"
#include "db/source.h"
#include "engine/unit_of_work.h"
#include "model/document.h"
#include "value/calendar.h"
#include "value/convert.h"

namespace samovar {
namespace {

std::optional<std::int64_t> value_as(Type type, const Batch& rows, std::size_t field) {
  if (rows.empty() || rows.column(field).is_null(0)) return std::nullopt;
  const Value value = Converter(rows.schema()[field], type).convert(rows.column(field).at(0));
  return type == Type::Date ? value.date() : value.integer();
}

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

}  // namespace

struct RunLog::KeptLines {
  struct Line {
    std::int64_t millis;
    std::string subject, text;
  };
  std::mutex mutex;
  std::deque<Line> lines;
};

/// The last rows of a run. It holds no reference, since it may be written again long after the run.
struct RunLog::Ending {
  void write(db::Transaction& transaction) const {
    if (started) {
      write_to(transaction, table, [&](db::Database& database) { table.replace(database, *started, record); });
    }
    for (const Details& more : details) {
      write_to(transaction, more.table, [&](db::Database& database) { more.table.insert(database, more.records); });
    }
  }

  void write_alone() const {
    db::Transaction transaction(log);
    write(transaction);
    transaction.commit();
  }

  /// As in Kettle, a log table that refuses a row fails the run only on request.
  void write_to(db::Transaction& transaction, const LogTable& target,
                const std::function<void(db::Database&)>& write) const {
    try {
      db::Database& database = transaction.database(*target.connection);
      const auto refusal = database.attempt([&] {
        write(database);
        target.prune(database, name);
      });
      if (refusal) throw Error(*refusal);
    } catch (const Error& error) {
      const Error explained("Log table {} was not written. {}", target.table, error.message());
      if (must_succeed) throw Error(explained);
      log.write(LogLevel::Error, explained.message());
    }
  }

  Log log;
  std::string name;
  bool must_succeed;
  LogTable table;
  std::optional<LogRecord> started;
  LogRecord record;
  std::vector<Details> details;
};

RunLog::RunLog(Scope& scope, LogTable::Kind kind, pugi::xml_node parent)
    : scope_(scope),
      is_job_(kind == LogTable::Kind::Job),
      parent_(parent),
      table_(kind, parent, scope),
      channel_(new_channel()),
      start_time_(now_millis()),
      dependency_date_(start_time_) {
  if (table_.is_defined() && table_.has("LOG_FIELD")) keep_log();
}

std::string RunLog::new_channel() {
  thread_local std::mt19937_64 random(std::uint64_t{std::random_device()()} << 32U | std::random_device()());
  const std::uint64_t high = random(), low = random();
  return fmt::format("{:08x}-{:04x}-4{:03x}-8{:03x}-{:012x}", high >> 32U, (high >> 16U) & 0xFFFFU, high & 0xFFFU,
                     low >> 52U, low & 0xFFFF'FFFF'FFFFU);
}

void RunLog::keep_log() {
  constexpr std::int64_t kUsualLines = 5000;
  if (lines_) return;
  lines_ = std::make_shared<KeptLines>();
  const std::int64_t most =
      table_.most_log_lines > 0
          ? table_.most_log_lines
          : ascii::integer(scope_.variables.get("KETTLE_MAX_LOG_SIZE_IN_LINES")).value_or(kUsualLines);
  scope_.log = scope_.log.with_sink([kept = lines_, most](const LogLine& line) {
    const std::scoped_lock lock(kept->mutex);
    kept->lines.push_back({now_millis(), std::string(line.subject), std::string(line.text)});
    if (most > 0 && std::ssize(kept->lines) > most) kept->lines.pop_front();
  });
}

std::string RunLog::log_text(std::string_view subject) const {
  if (!lines_) return {};
  const Printer clock({.type = Type::Date, .mask = "yyyy/MM/dd HH:mm:ss"});
  const std::scoped_lock lock(lines_->mutex);
  std::string text;
  for (const KeptLines::Line& line : lines_->lines) {
    if (!subject.empty() && line.subject != subject) continue;
    text += fmt::format("{} - {} - {}\n", clock.print(Value::date(line.millis)), line.subject, line.text);
  }
  return text;
}

LogRecord RunLog::new_record(const std::string& channel) const {
  const Value batch = Value::integer(is_job_ ? scope_.batch_id : std::max<std::int64_t>(scope_.batch_id, 0));
  const Value name = Value::text(scope_.document->name), now = Value::date(now_millis());
  return {{"ID_BATCH", batch},
          {"ID_JOB", batch},
          {"TRANSNAME", name},
          {"JOBNAME", name},
          {"LOGDATE", now},
          {"LOG_DATE", now},
          {"CHANNEL_ID", Value::text(channel)}};
}

LogRecord RunLog::own_record(std::string_view status, const Result& result) const {
  LogRecord record = new_record(channel_);
  add_lines(record, result.lines);
  record.insert({{"STATUS", Value::text(std::string(status))},
                 {"ERRORS", Value::integer(static_cast<std::int64_t>(result.errors))},
                 {"STARTDATE", Value::date(scope_.range_start)},
                 {"ENDDATE", Value::date(scope_.range_end)},
                 {"DEPDATE", Value::date(dependency_date_)},
                 {"REPLAYDATE", Value::date(start_time_)},
                 {"LOG_FIELD", Value::text(fmt::format("{}\n{}\n", log_text(), ascii::upper(status)))},
                 {"EXECUTING_SERVER", Value::text(host_name())},
                 {"EXECUTING_USER", Value::text(scope_.variables.get("user.name"))},
                 {"CLIENT", Value::text("SAMOVAR")}});
  return record;
}

void RunLog::read_history(db::Database& database, std::optional<std::int64_t>& last_dependency) {
  const std::shared_ptr<const db::Table> stored = table_.stored(database);
  const auto column = [&](std::string_view id) { return table_.column(database, id); };
  if (const std::string_view key = is_job_ ? "ID_JOB" : "ID_BATCH"; table_.has(key)) {
    if (!scope_.dry_run) database.lock_against_other_runs(*stored);
    const Batch highest = database.query(fmt::format("SELECT MAX({}) FROM {}", column(key), stored->sql_name)).rest();
    scope_.batch_id = std::max<std::int64_t>(value_as(Type::Integer, highest, 0).value_or(-1), -1) + 1;
    if (is_job_ && scope_.passed_batch_id <= 0) scope_.passed_batch_id = scope_.batch_id;
  }

  const std::string_view name = is_job_ ? "JOBNAME" : "TRANSNAME";
  const auto exists = [&](std::string_view id) {
    return database.find_column(*stored, table_.find(id)->column) != nullptr;
  };
  if (!std::ranges::all_of(std::array<std::string_view, 5>{name, "ERRORS", "STATUS", "ENDDATE", "LOGDATE"}, exists))
    return;
  const std::string sql =
      fmt::format("SELECT {0}, {1} FROM {2} WHERE {3} = 0 AND {4} = 'end' AND {5} = ? ORDER BY {6} DESC, {0} DESC",
                  column("ENDDATE"), column(exists("DEPDATE") ? "DEPDATE" : "ENDDATE"), stored->sql_name,
                  column("ERRORS"), column("STATUS"), column(name), column("LOGDATE"));
  const Batch parameter(Schema({{.type = Type::String}}),
                        {Column::repeat(Type::String, Value::text(scope_.document->name), 1)}, 1);
  const Batch last = database.query(sql, parameter, 1).rest();
  scope_.range_start = value_as(Type::Date, last, 0).value_or(scope_.range_start);
  last_dependency = value_as(Type::Date, last, 1);
}

void RunLog::begin(const std::function<std::int64_t(std::optional<std::int64_t>)>& adjust) {
  if (!table_.is_defined()) return;
  // The enclosing work may hold a SQLite file's only write lock.
  const bool joins =
      scope_.work != nullptr && db::Source::of(*table_.connection)->dialect->facts().engine == db::Engine::Sqlite;
  db::Transaction own(scope_.log);
  try {
    db::Database& database = (joins ? scope_.work->databases() : own).database(*table_.connection);
    std::optional<std::int64_t> last_dependency;
    read_history(database, last_dependency);
    if (adjust) dependency_date_ = adjust(last_dependency);
    if (scope_.dry_run) return;
    const LogRecord record = own_record("start", {});
    table_.insert(database, {&record, 1});
    own.commit();
    started_ = record;
  } catch (const Error& error) {
    throw Error("Log table {} cannot be used. {}", table_.table, error.message());
  }
}

RunLog::Details RunLog::channels(const std::vector<std::pair<std::string, std::string>>& parts) const {
  Details channels{LogTable(LogTable::Kind::Channel, parent_, scope_)};
  if (!channels.table.is_defined()) return channels;
  const auto add = [&](std::string_view type, const std::string& name, const std::string& channel) -> LogRecord& {
    LogRecord& record = channels.records.emplace_back(new_record(channel));
    record.insert({{"LOGGING_OBJECT_TYPE", Value::text(std::string(type))},
                   {"OBJECT_NAME", Value::text(name)},
                   {"ROOT_CHANNEL_ID", Value::text(channel_)}});
    return record;
  };
  add(is_job_ ? "JOB" : "TRANS", scope_.document->name, channel_)["FILENAME"] =
      Value::text(scope_.document->file.string());
  for (const auto& [name, channel] : parts)
    add(is_job_ ? "JOBENTRY" : "STEP", name, channel)["PARENT_CHANNEL_ID"] = Value::text(channel_);
  return channels;
}

void RunLog::end(const Result& result, std::vector<Details> details,
                 const std::vector<std::pair<std::string, std::string>>& parts) {
  if (scope_.dry_run) return;
  details.push_back(channels(parts));
  std::erase_if(details, [](const Details& more) { return !more.table.is_defined() || more.records.empty(); });
  if (!started_ && details.empty()) return;

  Ending ending{.log = scope_.log,
                .name = scope_.document->name,
                .must_succeed = scope_.variables.is_on("KETTLE_FAIL_ON_LOGGING_ERROR"),
                .table = table_,
                .started = started_,
                .record = own_record(result.stopped ? "stop" : "end", result),
                .details = std::move(details)};
  if (scope_.work == nullptr) return ending.write_alone();
  ending.write(scope_.work->databases());
  ending.record["STATUS"] = Value::text("stop");
  ending.record["ERRORS"] = Value::integer(static_cast<std::int64_t>(std::max<std::uint64_t>(result.errors, 1)));
  ending.must_succeed = false;
  scope_.work->after_rollback([ending = std::move(ending)] { ending.write_alone(); });
}

}  // namespace samovar
