#include "engine/entry.h"

namespace samovar {
namespace {

class Success : public Entry {
  void run(Result& result) override { result.success = true; }
};

const RegisterEntry<Success> kType({
    .id = "SUCCESS",
    .name = "Success",
    .category = "General",
    .help = "Clears any failure before it, so that its branch ends well.",
});

}  // namespace
}  // namespace samovar
