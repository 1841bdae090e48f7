#include <algorithm>
#include <atomic>
#include <exception>

#include "base/ascii.h"
#include "db/postgres/driver.h"

namespace samovar::db::postgres {
namespace {

/// How many executions are sent before their replies are read.
constexpr std::size_t kWindow = 4096;

/// Sends many executions before reading any reply.
///
/// Where refusals are tolerated, each execution is followed by a fresh savepoint, which the server skips if it failed,
/// and then in any case by a rollback to the latest savepoint. So a refusal costs no round trip, and repeats nothing.
class Pipeline {
 public:
  Pipeline(PostgresDriver& driver, const Series& series)
      : driver_(driver),
        series_(series),
        parameters_(series.parameters, driver.source(), series.untyped_strings),
        matches_(series),
        done_(series.size()) {
    for (const std::string& sql : series.statements) statements_.push_back(numbered(sql, parameters_.size()));
  }

  std::vector<Executed> run() {
    if (series_.size() == 1 && series_.rejects == nullptr) {
      parameters_.load(0);
      take(0,
           Reply(PQexecParams(handle(), statements_[0].c_str(), parameters_.size(), parameters_.types.data(),
                              parameters_.values.data(), parameters_.lengths.data(), parameters_.formats.data(), 0)));
    } else {
      run_windows();
    }
    if (failure_) std::rethrow_exception(failure_);
    matches_.flush();
    return std::move(done_);
  }

 private:
  PGconn* handle() const { return driver_.handle(); }
  bool is_tolerant() const { return series_.rejects != nullptr; }

  void run_windows() {
    if (is_tolerant()) driver_.ask("SAVEPOINT samovar_row");
    prepare();
    driver_.check_sent(PQenterPipelineMode(handle()));
    for (std::size_t first = 0; first < done_.size() && !failure_; first += kWindow) {
      const std::size_t end = std::min(first + kWindow, done_.size());
      for (std::size_t i = first; i < end; ++i) send(i);
      driver_.check_sent(PQpipelineSync(handle()));
      for (std::size_t i = first; i < end; ++i) receive(i);
      next_reply();
    }
    driver_.check_sent(PQexitPipelineMode(handle()));
    close_prepared();
    if (is_tolerant() && !failure_) driver_.ask("RELEASE SAVEPOINT samovar_row");
  }

  /// A statement that cannot be prepared is left to fail for each row.
  void prepare() {
    if (series_.size() == statements_.size()) return;
    static std::atomic<std::uint64_t> count = 0;
    for (const std::string& sql : statements_) {
      const std::string name = fmt::format("samovar_{}", ++count);
      const Reply reply(PQprepare(handle(), name.c_str(), sql.c_str(), parameters_.size(), parameters_.types.data()));
      if (PQresultStatus(reply.get()) != PGRES_COMMAND_OK) {
        const Refusal refusal = driver_.refusal_in(reply.get());
        close_prepared();
        if (!is_tolerant()) throw Refusal(refusal, 0);
        driver_.ask("ROLLBACK TO SAVEPOINT samovar_row");
        return;
      }
      names_.push_back(name);
    }
  }

  void close_prepared() {
    for (const std::string& name : std::exchange(names_, {})) PQclear(PQclosePrepared(handle(), name.c_str()));
  }

  void send_plain(const char* sql) {
    driver_.check_sent(PQsendQueryParams(handle(), sql, 0, nullptr, nullptr, nullptr, nullptr, 0));
  }

  void send(std::size_t execution) {
    const std::size_t statement = series_.statement_of(execution);
    Parameters& p = parameters_;
    p.load(series_.row_of(execution));
    driver_.check_sent(names_.empty()
                           ? PQsendQueryParams(handle(), statements_[statement].c_str(), p.size(), p.types.data(),
                                               p.values.data(), p.lengths.data(), p.formats.data(), 0)
                           : PQsendQueryPrepared(handle(), names_[statement].c_str(), p.size(), p.values.data(),
                                                 p.lengths.data(), p.formats.data(), 0));
    if (!is_tolerant()) return;
    send_plain("RELEASE SAVEPOINT samovar_row");
    send_plain("SAVEPOINT samovar_row");
    driver_.check_sent(PQsendPipelineSync(handle()));
    send_plain("ROLLBACK TO SAVEPOINT samovar_row");
  }

  Reply next_reply() {
    Reply reply(PQgetResult(handle()));
    const ExecStatusType status = PQresultStatus(reply.get());
    if (PQstatus(handle()) != CONNECTION_OK || status == PGRES_COPY_IN || status == PGRES_COPY_OUT) {
      throw driver_.refusal_in(reply.get());
    }
    if (status != PGRES_PIPELINE_SYNC) PQclear(PQgetResult(handle()));  // The null that ends a statement's replies.
    return reply;
  }

  void receive(std::size_t execution) {
    take(execution, next_reply());
    if (!is_tolerant()) return;
    for (int own = 0; own < 4; ++own) {
      const Reply reply = next_reply();
      if (PQresultStatus(reply.get()) == PGRES_FATAL_ERROR)
        keep_failure([&] { throw Error(driver_.refusal_in(reply.get())); });
    }
  }

  /// The remaining replies must be read whatever happens.
  void keep_failure(const auto& work) {
    try {
      if (!failure_) work();
    } catch (...) {
      failure_ = std::current_exception();
    }
  }

  void take(std::size_t execution, const Reply& reply) {
    keep_failure([&] {
      const ExecStatusType status = PQresultStatus(reply.get());
      if (status == PGRES_TUPLES_OK) return take_rows(execution, reply.get());
      if (status != PGRES_COMMAND_OK && status != PGRES_EMPTY_QUERY) {
        return series_.refuse(execution, driver_.refusal_in(reply.get()));
      }
      done_[execution].rows = ascii::integer(PQcmdTuples(reply.get())).value_or(0);
    });
  }

  void take_rows(std::size_t execution, const PGresult* reply) {
    const std::uint64_t count = PQntuples(reply);
    done_[execution].rows = series_.limit > 0 ? std::min(count, series_.limit) : count;
    if (!series_.receive || count == 0) return;
    if (matches_.needs_schema(execution)) {
      layout_ = driver_.layout_of(reply);
      matches_.start(execution, layout_.schema);
    }
    for (int row = 0; std::cmp_less(row, done_[execution].rows); ++row) {
      layout_.add_row(reply, row, matches_.rows());
      matches_.end_row(execution);
    }
  }

  PostgresDriver& driver_;
  const Series& series_;
  Parameters parameters_;
  std::vector<std::string> statements_, names_;
  Layout layout_;
  MatchBuilder matches_;
  std::vector<Executed> done_;
  std::exception_ptr failure_;
};

}  // namespace

std::vector<Executed> run_pipelined(PostgresDriver& driver, const Series& series) {
  return Pipeline(driver, series).run();
}

}  // namespace samovar::db::postgres
