#include "engine/step.h"
#include "engine/transformation_run.h"

namespace samovar {
namespace {

class RowsToResult : public Step {
  Task<> run(Hops& hops) override {
    while (auto batch = co_await hops.input().next_of_any_layout()) {
      keep(*batch);
      hops.put(std::move(*batch));
    }
    join_small();
    context().run().gave_rows = true;
    context().run().change_result(
        [this](Result& result) { result.rows.insert(result.rows.end(), kept_.begin(), kept_.end()); });
  }

  /// A job copies the list of batches along every hop, so it should be short.
  void keep(const Batch& batch) {
    constexpr std::size_t kLarge = 1024;
    if (!small_.empty() && (small_.front().schema() != batch.schema() || batch.rows() >= kLarge)) join_small();
    small_.push_back(batch);
    if ((small_rows_ += batch.rows()) >= kLarge) join_small();
  }

  void join_small() {
    if (!small_.empty()) kept_.push_back(Batch::concat(small_));
    small_.clear();
    small_rows_ = 0;
  }

  std::vector<Batch> kept_, small_;
  std::size_t small_rows_ = 0;
};

const RegisterStep<RowsToResult> kType({
    .id = "RowsToResult",
    .name = "Copy rows to result",
    .category = "Job",
    .help = "Hands its rows to the next job entry, or to the executor step that runs the transformation.",
});

}  // namespace
}  // namespace samovar
