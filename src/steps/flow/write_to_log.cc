#include <algorithm>
#include <limits>
#include <numeric>

#include "engine/step.h"
#include "steps/flow/row_printer.h"

namespace samovar {
namespace {

class WriteToLog : public Step {
  void declare(Declaration& o) override {
    o.choice("loglevel", level_,
             {{"log_level_nothing", LogLevel::Nothing},
              {"log_level_error", LogLevel::Error},
              {"log_level_minimal", LogLevel::Minimal},
              {"log_level_basic", LogLevel::Basic},
              {"log_level_detailed", LogLevel::Detailed},
              {"log_level_debug", LogLevel::Debug},
              {"log_level_rowlevel", LogLevel::Rowlevel}},
             "Log level", "The least level at which the rows are shown.");
    o("displayHeader", shows_names_, "Print header", "Shows each field's name before its value.");
    o("limitRows", limited_, "Limit rows", "Logs only the first rows.");
    o("limitRowsNumber", limit_, "Number of rows", "How many.");
    o("logmessage", message_, "Message", "A text to show with each row.").variables();
    const auto declare_field = [](Declaration& item, std::string& name) {
      item("name", name, "Field", "A field to show.").names(Role::Field);
    };
    o.list("fields/field", names_, declare_field, "Fields", "With none, all are shown.");
  }

  Task<> run(Hops& hops) override {
    std::size_t left = limited_ ? std::max(limit_, 1) : std::numeric_limits<std::size_t>::max();
    while (auto batch = co_await hops.input().next_of_any_layout()) {
      const std::size_t rows = std::min(left, batch->rows());
      if (rows > 0) log(batch->slice(0, rows));
      left -= rows;
      hops.put(std::move(*batch));
    }
  }

  void log(const Batch& rows) const {
    std::vector<std::size_t> indexes = rows.schema().indexes_of(names_);
    if (!context().log().shows(level_)) return;
    if (names_.empty()) {
      indexes.resize(rows.schema().size());
      std::ranges::iota(indexes, 0);
    }
    const RowPrinter printer(rows);
    for (std::size_t row = 0; row < rows.rows(); ++row) {
      std::string text = fmt::format("\n------------> Linenr {}------------------------------\n", rows.position(row));
      if (!message_.empty()) text += message_ + "\n\n";
      for (const std::size_t index : indexes) {
        if (shows_names_) text += rows.schema()[index].name + " = ";
        text += printer.value(row, index) + '\n';
      }
      context().log().write(level_, text + "\n====================");
    }
  }

  LogLevel level_ = LogLevel::Basic;
  bool shows_names_ = false, limited_ = false;
  int limit_ = 5;
  std::string message_;
  std::vector<std::string> names_;
};

const RegisterStep<WriteToLog> kType({
    .id = "WriteToLog",
    .name = "Write to log",
    .category = "Utility",
    .help = "Logs a message and some fields for each row, and passes the rows on.",
});

}  // namespace
}  // namespace samovar
