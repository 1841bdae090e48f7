#include "engine/entry.h"

namespace samovar {
namespace {

class Delay : public Entry {
  void declare(Declaration& o) override {
    o("maximumTimeout", amount_, "Time", "How many units to wait.");
    o.choice("scaletime", unit_seconds_, {{"0", 1}, {"1", 60}, {"2", 3600}}, "Unit", "0 seconds, 1 minutes, 2 hours.");
  }

  void run(Result& result) override {
    constexpr double kCentury = 100 * 365 * 86'400.0;
    const std::chrono::duration<double> wait(amount_ > 0 ? std::min(amount_ * unit_seconds_, kCentury) : 0);
    result.success = context().sleep(std::chrono::ceil<std::chrono::milliseconds>(wait));
  }

  double amount_ = 0;
  int unit_seconds_ = 1;
};

const RegisterEntry<Delay> kType({
    .id = "DELAY",
    .name = "Wait for",
    .category = "Conditions",
    .help = "Waits for a time, and succeeds.",
    .keeps_errors = true,
});

}  // namespace
}  // namespace samovar
