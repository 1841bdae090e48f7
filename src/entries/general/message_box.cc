#include "engine/entry.h"

namespace samovar {
namespace {

class MessageBox : public Entry {
  void declare(Declaration& o) override {
    o("titremessage", title_, "Title", "Shown before the message.").variables();
    o("bodymessage", body_, "Message", "Logged at the Detailed level.").variables();
  }

  void run(Result& result) override {
    context().log()(LogLevel::Detailed, "{}: {}", title_, body_);
    result.success = true;
  }

  std::string title_, body_;
};

const RegisterEntry<MessageBox> kType({
    .id = "MSGBOX_INFO",
    .name = "Display msgbox info",
    .category = "Utility",
    .help = "Succeeds at once, as under kitchen, where there is no one to ask.",
    .keeps_errors = true,
});

}  // namespace
}  // namespace samovar
