#include <algorithm>

#include "base/ascii.h"
#include "engine/step.h"
#include "steps/flow/row_printer.h"

namespace samovar {
namespace {

class Abort : public Step {
  enum class Ending : std::uint8_t { Unset, Quiet, WithError, SafeStop };

  void declare(Declaration& o) override {
    o("row_threshold", threshold_, "Abort threshold", "How many rows may come without stopping the run.").variables();
    o("message", message_, "Abort message", "What to log.").variables();
    o("always_log_rows", logs_rows_, "Always log rows", "Logs the rows below the threshold too.");
    o.choice("abort_option", ending_,
             {{"ABORT", Ending::Quiet}, {"ABORT_WITH_ERROR", Ending::WithError}, {"SAFE_STOP", Ending::SafeStop}},
             "Option",
             "With an error the run rolls back. Otherwise it commits; a safe stop finishes the rows under way.");
    o("abort_with_error", with_error_, "Abort with error", "What older files have instead of the option.");
  }

  Task<> run(Hops& hops) override {
    if (ending_ == Ending::Unset) ending_ = with_error_ ? Ending::WithError : Ending::Quiet;
    std::size_t allowed = std::max<std::int64_t>(ascii::integer(threshold_).value_or(0), 0);
    while (const auto batch = co_await hops.input().next_of_any_layout()) {
      log_rows(batch->slice(0, std::min(allowed, batch->rows())));
      if (batch->rows() <= allowed) {
        allowed -= batch->rows();
        hops.put(*batch);
        continue;
      }
      stop_at(batch->slice(allowed, 1));
      if (ending_ == Ending::Quiet) co_return hops.put(batch->slice(0, allowed + 1));
      hops.put(*batch);
      break;
    }
    while (auto batch = co_await hops.input().next_of_any_layout()) hops.put(std::move(*batch));
  }

  void log_rows(const Batch& rows) const {
    const LogLevel level = logs_rows_ ? LogLevel::Minimal : LogLevel::Rowlevel;
    if (!context().log().shows(level)) return;
    const RowPrinter printer(rows);
    for (std::size_t row = 0; row < rows.rows(); ++row)
      context().log()(level, "Seen row nr {} : {}", rows.position(row), printer.whole_row(row));
  }

  void stop_at(const Batch& row) const {
    const std::uint64_t position = row.position(0);
    context().log()(LogLevel::Error, "Row nr {} causing abort : {}", position, RowPrinter(row).whole_row(0));
    const std::string message =
        message_.empty() ? fmt::format("Aborting after having seen {} rows.", position) : message_;
    if (ending_ == Ending::WithError) throw Error(message).at_row(position);
    context().log().write(LogLevel::Error, message);
    context().stop_safely();
  }

  std::string threshold_, message_;
  bool logs_rows_ = false, with_error_ = true;
  Ending ending_ = Ending::Unset;
};

const RegisterStep<Abort> kType({
    .id = "Abort",
    .name = "Abort",
    .category = "Flow",
    .help = "Stops the run when more than a number of rows reach it.",
});

}  // namespace
}  // namespace samovar
