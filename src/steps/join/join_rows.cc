#include <algorithm>
#include <deque>

#include "engine/step.h"
#include "expr/condition.h"
#include "steps/join/coalescer.h"
#include "steps/join/pairing.h"

namespace samovar {
namespace {

class JoinRows : public Step {
  /// An input other than the main one.
  struct Factor {
    Spool rows;
    Schema joined;  ///< The fields of all inputs up to this one.
  };

  void declare(Declaration& o) override {
    o("main", main_, "Main step", "Its fields come first, and its rows are not stored.").injected_as("MAIN_STEP");
    o.element(
        "compare", [this](const pugi::xml_node& element) { condition_ = expr::Condition::read(element); }, "Condition",
        "Which combinations to keep. With none, all.");
    for (const std::string_view tag : {"directory", "prefix", "cache_size"})
      o.ignore(tag, "The memory limit decides when rows go to a temporary file.");
  }

  std::vector<std::string> main_first(std::vector<std::string> steps) const {
    const auto main = std::ranges::find_if(steps, [&](const std::string& step) { return same_name(step, main_); });
    if (main != steps.end()) std::iter_swap(steps.begin(), main);
    return steps;
  }

  Schema fields(const InputFields& in) override {
    Schema out;
    for (const std::string& step : main_first(in.sources())) out = out.plus(in.of(step).fields());
    return out;
  }

  Task<> run(Hops& hops) override {
    const std::vector<std::string> steps = main_first(hops.sources());
    if (steps.empty()) co_return;
    for (const std::string& step : std::span(steps).subspan(1)) {
      Coalescer coalescer([&rows = factors_.emplace_back().rows](Batch batch) { rows.push(std::move(batch)); });
      while (auto batch = co_await hops.input(step).next()) coalescer.add(std::move(*batch));
      coalescer.flush();
    }
    const bool has_rows = std::ranges::none_of(factors_, &Spool::empty, &Factor::rows);
    while (const auto batch = co_await hops.input(steps[0]).next()) {
      if (!has_rows) continue;
      if (batch->position(0) == 1) bind(batch->schema());
      co_await multiply(hops, *batch, 0);
    }
  }

  void bind(Schema joined) {
    for (Factor& factor : factors_) joined = factor.joined = joined.plus(factor.rows.at(0).schema().fields());
    if (!condition_.empty()) test_ = condition_.bind(joined);
  }

  /// Combines the rows with those of the factors from `index` on.
  Task<> multiply(Hops& hops, Batch rows, std::size_t index) {
    if (factors_.empty()) co_return hops.put(filtered(rows));
    CrossProduct product(std::move(rows), factors_[index].rows);
    while (auto pairs = product.next()) {
      if (index + 1 < factors_.size()) {
        co_await multiply(hops, pairs->joined(factors_[index].joined), index + 1);
        continue;
      }
      hops.parallel([this, pairs = std::move(*pairs)] { return filtered(pairs.joined(factors_.back().joined)); },
                    [&hops](Batch kept) { hops.put(std::move(kept)); });
      co_await hops.room();
    }
  }

  Batch filtered(const Batch& rows) const {
    if (!test_) return rows;
    Rejects rejects;
    const Rows kept = expr::decide(*test_, rows, rejects).yes;
    rejects.raise();
    return rows.take(kept);
  }

  std::string main_;
  expr::Condition condition_;

  std::deque<Factor> factors_;
  std::optional<expr::Expr> test_;
};

const RegisterStep<JoinRows> kType({
    .id = "JoinRows",
    .name = "Join rows (cartesian product)",
    .category = "Joins",
    .help = "Combines each row of each input with each row of the others, and keeps what meets a condition.",
});

}  // namespace
}  // namespace samovar
