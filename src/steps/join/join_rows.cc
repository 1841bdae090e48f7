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
         "Which combinations to keep. With none, all.")
        .injected_as("CONDITION");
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
    if (condition_.empty()) return;
    test_ = condition_.bind(joined);
    for (const std::string& name : condition_.fields()) {
      if (const auto index = joined.find(name)) tested_.push_back(*index);
    }
  }

  /// Combines the rows with those of the factors from `index` on.
  Task<> multiply(Hops& hops, Batch rows, std::size_t index) {
    if (factors_.empty()) co_return hops.put(test_ ? rows.take(passing(rows)) : rows);
    CrossProduct product(std::move(rows), factors_[index].rows);
    while (auto pairs = product.next()) {
      if (index + 1 < factors_.size()) {
        co_await multiply(hops, pairs->joined(factors_[index].joined), index + 1);
        continue;
      }
      hops.parallel([this, pairs = std::move(*pairs)] { return joined_if_passing(pairs); },
                    [&hops](Batch kept) { hops.put(std::move(kept)); });
      co_await hops.room();
    }
  }

  Rows passing(const Batch& rows) const {
    Rejects rejects;
    Rows kept = expr::decide(*test_, rows, rejects).yes;
    rejects.raise();
    return kept;
  }

  /// Most pairs fail, so only the fields that the condition reads are put together for all of them.
  Batch joined_if_passing(const Pairing& pairs) const {
    const Schema& out = factors_.back().joined;
    if (!test_) return pairs.joined(out);
    std::vector<Column> columns = Batch::nulls(out, pairs.size()).columns();
    const std::size_t left_fields = pairs.left.columns().size();
    for (const std::size_t index : tested_) {
      columns[index] = index < left_fields ? pairs.left.columns()[index].take(pairs.left_rows)
                                           : pairs.right.columns()[index - left_fields].take(pairs.right_rows);
    }
    Pairing kept{pairs.left, pairs.right};
    for (const Row row : passing({out, std::move(columns), pairs.size()}))
      kept.add(pairs.left_rows[row], pairs.right_rows[row]);
    return kept.joined(out);
  }

  std::string main_;
  expr::Condition condition_;

  std::deque<Factor> factors_;
  std::optional<expr::Expr> test_;
  std::vector<std::size_t> tested_;
};

const RegisterStep<JoinRows> kType({
    .id = "JoinRows",
    .name = "Join rows (cartesian product)",
    .category = "Joins",
    .help = "Combines each row of each input with each row of the others, and keeps what meets a condition.",
});

}  // namespace
}  // namespace samovar
