#include <algorithm>
#include <array>

#include "engine/step.h"
#include "steps/group/grouped_input.h"

namespace samovar {
namespace {

struct Neighbour {
  std::string name, subject;
  int direction = 1, distance = 1;

  void declare(Declaration& o) {
    o("aggregate", name, "New field", "The field to add.").names(Role::NewField).injected_as("OUTPUT.AGGREGATE_FIELD");
    o("subject", subject, "Subject", "The field to fetch.").names(Role::Field).injected_as("OUTPUT.SUBJECT_FIELD");
    o.choice("type", direction, {{"LEAD", 1}, {"LAG", -1}}, "Type", "From a later row, or an earlier one.")
        .injected_as("OUTPUT.AGGREGATE_TYPE");
    o("valuefield", distance, "N", "How many rows away.").injected_as("OUTPUT.VALUE_FIELD");
  }

  std::int64_t offset() const { return std::int64_t{direction} * distance; }
};

class AnalyticQuery : public Step {
  void declare(Declaration& o) override {
    const auto declare_group = [](Declaration& item, std::string& name) {
      item("name", name, "Group field", "A field that the rows of a group share.")
          .names(Role::Field)
          .injected_as("GROUP_FIELDS");
    };
    o.list("group/field", group_fields_, declare_group, "Group fields", "A new group starts whenever one changes.");
    o.list("fields/field", neighbours_, "Analytic functions", "Beyond the group's ends they give NULL.");
  }

  Schema fields(const InputFields& in) override {
    bind(in.main());
    return out_;
  }

  KeyFields bind(const Schema& in) {
    std::vector<Field> added;
    subjects_.clear();
    for (const Neighbour& neighbour : neighbours_)
      added.emplace_back(in[subjects_.emplace_back(in.index_of(neighbour.subject))]).name = neighbour.name;
    out_ = in.plus(added);
    return {in, group_fields_};
  }

  Task<> run(Hops& hops) override {
    std::size_t ahead = 0, behind = 0;
    for (const Neighbour& neighbour : neighbours_) {
      std::size_t& reach = neighbour.offset() < 0 ? behind : ahead;
      reach = std::max<std::size_t>(reach, std::abs(neighbour.offset()));
    }
    GroupedInput input(hops, RepeatedGroups::Consecutive, [this](const Schema& in) { return bind(in); });
    // Rows of the open group that are still to go out or to be looked back on; `done` of them have gone.
    std::optional<Batch> held;
    std::size_t done = 0;
    while (auto piece = co_await input.next()) {
      const Batch rows = held ? Batch::concat(std::array{*held, piece->rows}) : piece->rows;
      piece->groups.insert(piece->groups.begin(), rows.rows() - piece->rows.rows(), 0);
      const std::size_t end = piece->closes ? rows.rows() : rows.rows() - std::min(ahead, rows.rows() - done);
      hops.put(with_neighbours(rows, piece->groups, done, end));
      done = piece->closes ? 0 : std::min(behind, end);
      held = piece->closes ? std::nullopt : std::optional(rows.slice(end - done, rows.rows() - (end - done)));
    }
  }

  Batch with_neighbours(const Batch& rows, const Rows& groups, std::size_t first, std::size_t end) const {
    std::vector<Column> added;
    for (std::size_t i = 0; i < neighbours_.size(); ++i) {
      Rows sources;
      for (std::size_t row = first; row < end; ++row) {
        const std::int64_t other = static_cast<std::int64_t>(row) + neighbours_[i].offset();
        const bool in_group = other >= 0 && other < std::ssize(groups) && groups[other] == groups[row];
        sources.push_back(in_group ? static_cast<Row>(other) : kNoRow);
      }
      added.push_back(rows.columns()[subjects_[i]].take(sources));
    }
    return rows.slice(first, end - first).plus(out_, added);
  }

  std::vector<std::string> group_fields_;
  std::vector<Neighbour> neighbours_;

  std::vector<std::size_t> subjects_;
  Schema out_;
};

const RegisterStep<AnalyticQuery> kType({
    .id = "AnalyticQuery",
    .name = "Analytic query",
    .category = "Statistics",
    .help = "Adds values from earlier or later rows of the same group.",
});

}  // namespace
}  // namespace samovar
