#include <algorithm>
#include <array>

#include "engine/step.h"

namespace samovar {
namespace {

class Flattener : public Step {
  void declare(Declaration& o) override {
    o("field_name", source_, "Field to flatten", "Its values in consecutive rows go side by side.").names(Role::Field);
    const auto declare_target = [](Declaration& item, std::string& name) {
      item("name", name, "Target field", "The field for one row's value.").names(Role::NewField);
    };
    o.list("fields/field", targets_, declare_target, "Target fields", "As many rows as there are of these make one.");
  }

  void check() override {
    if (targets_.empty()) throw Error("name the target fields");
  }

  Schema fields(const InputFields& in) override { return bind(in.main()); }

  Schema bind(const Schema& in) {
    index_ = in.index_of(source_);
    std::vector<Field> kept = in.to_vector(), added;
    kept.erase(kept.begin() + static_cast<std::ptrdiff_t>(index_));
    for (const std::string& name : targets_) added.emplace_back(in[index_]).name = name;
    return out_ = Schema(std::move(kept)).plus(added);
  }

  Task<> run(Hops& hops) override {
    Batch rest;
    while (auto batch = co_await hops.input().next()) {
      if (out_.empty()) bind(batch->schema());
      if (!rest.empty()) batch = Batch::concat(std::array{rest, *batch});
      const std::size_t whole = batch->rows() - batch->rows() % targets_.size();
      hops.put(flattened(batch->slice(0, whole)));
      rest = batch->slice(whole, batch->rows() - whole);
    }
    if (!rest.empty()) hops.put(flattened(rest));
  }

  /// The other fields come from the last row of each set.
  Batch flattened(const Batch& rows) const {
    Rows lasts;
    std::vector<Rows> sources(targets_.size());
    for (std::size_t first = 0; first < rows.rows(); first += targets_.size()) {
      lasts.push_back(static_cast<Row>(std::min(first + targets_.size(), rows.rows()) - 1));
      for (std::size_t i = 0; i < sources.size(); ++i)
        sources[i].push_back(first + i < rows.rows() ? static_cast<Row>(first + i) : kNoRow);
    }
    std::vector<Column> columns;
    for (std::size_t i = 0; i < rows.columns().size(); ++i) {
      if (i != index_) columns.push_back(rows.columns()[i].take(lasts));
    }
    for (const Rows& source : sources) columns.push_back(rows.columns()[index_].take(source));
    return {out_, std::move(columns), lasts.size()};
  }

  std::string source_;
  std::vector<std::string> targets_;

  std::size_t index_ = 0;
  Schema out_;
};

const RegisterStep<Flattener> kType({
    .id = "Flattener",
    .name = "Row flattener",
    .category = "Transform",
    .help = "Makes one row of every few, with one field's values side by side.",
    .former_id = "Flatterner",
});

}  // namespace
}  // namespace samovar
