#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "engine/log_tables/log_table.h"

namespace samovar {

/// What the log tables of transformations and of jobs have in common.
///
/// The row that says a run has started is committed at once. The rows that say how it ended are part of the work
/// that they describe, so that the date range moves on exactly when the load commits. If that work is rolled back,
/// they are written again as a failure.
class RunLog {
 public:
  /// The rows of one table for one run.
  struct Details {
    LogTable table;
    std::vector<LogRecord> records;
  };

  /// `kind` is Transformation or Job, and `parent` the element that holds the tables' settings. From now on the
  /// scope's log is kept, if a table wants it.
  RunLog(Scope& scope, LogTable::Kind kind, pugi::xml_node parent);

  const LogTable& table() const { return table_; }
  /// A record with the fields that all tables have.
  LogRecord new_record(const std::string& channel) const;
  const std::string& channel() const { return channel_; }
  static std::string new_channel();
  /// The kept lines of a subject, or with none all.
  std::string log_text(std::string_view subject = {}) const;
  void keep_log();

  /// Takes the batch id and the start of the date range, lets `adjust` change the range, and writes the first row.
  /// `adjust` is given the last good run's DEPDATE, and gives this run's.
  void begin(const std::function<std::int64_t(std::optional<std::int64_t>)>& adjust = {});
  /// Writes the last rows, within `scope.work` if there is one. `parts` are the names and channels of steps or entries.
  void end(const Result& result, std::vector<Details> details,
           const std::vector<std::pair<std::string, std::string>>& parts);

 private:
  struct KeptLines;
  struct Ending;

  void read_history(db::Database& database, std::optional<std::int64_t>& last_dependency);
  LogRecord own_record(std::string_view status, const Result& result) const;
  Details channels(const std::vector<std::pair<std::string, std::string>>& parts) const;

  Scope& scope_;
  const bool is_job_;
  const pugi::xml_node parent_;
  const LogTable table_;
  std::string channel_;
  std::int64_t start_time_, dependency_date_;
  std::optional<LogRecord> started_;
  std::shared_ptr<KeptLines> lines_;
};

}  // namespace samovar
