#include "engine/entry.h"

namespace samovar {
namespace {

class WriteToLog : public Entry {
  void declare(Declaration& o) override {
    o("logmessage", message_, "Message", "What to log.").variables();
    o("loglevel", level_, "Log level", "Error, Minimal, Basic, Detailed, Debug or Rowlevel.");
    o("logsubject", subject_, "Subject", "Shown before the message.").variables();
  }

  void run(Result& result) override {
    const Log log = subject_.empty() ? context().log() : context().log().about(subject_);
    if (!message_.empty()) log.write(log_level_named(level_).value_or(LogLevel::Basic), message_);
    result.success = true;
  }

  std::string message_, level_, subject_;
};

const RegisterEntry<WriteToLog> kType({
    .id = "WRITE_TO_LOG",
    .name = "Write to log",
    .category = "Utility",
    .help = "Logs a message. Errors before it still count.",
    .keeps_errors = true,
});

}  // namespace
}  // namespace samovar
