#include "steps/database/script_step.h"

#include "value/default_mask.h"

namespace samovar {
namespace {

struct Count {
  std::string_view tag, label, help;
  std::uint64_t db::ScriptCounts::* member;
};

constexpr std::array<Count, 4> kCounts = {{
    {"update_field", "Field to contain update stats", "A field for the rows that UPDATEs matched.",
     &db::ScriptCounts::updated},
    {"insert_field", "Field to contain insert stats", "A field for the rows that INSERTs added.",
     &db::ScriptCounts::inserted},
    {"delete_field", "Field to contain delete stats", "A field for the rows that DELETEs removed.",
     &db::ScriptCounts::deleted},
    {"read_field", "Field to contain read stats", "A field for the rows that SELECTs gave.", &db::ScriptCounts::read},
}};

}  // namespace

void ScriptStep::declare_counts(Declaration& o, const std::array<std::string_view, 4>& injection_keys) {
  for (std::size_t i = 0; i < kCounts.size(); ++i) {
    o(kCounts[i].tag, count_fields_[i], kCounts[i].label, kCounts[i].help)
        .names(Role::NewField)
        .injected_as(injection_keys[i]);
  }
}

Schema ScriptStep::with_counts(const Schema& in) const {
  std::vector<Field> added;
  for (const std::string& name : count_fields_) {
    if (!name.empty()) added.push_back(new_field(name, Type::Integer, 10, 0));
  }
  return in.plus(added);
}

Batch ScriptStep::with_counts(const Batch& rows, std::span<const db::ScriptCounts> counts) const {
  std::vector<Column> added;
  for (std::size_t i = 0; i < kCounts.size(); ++i) {
    if (count_fields_[i].empty()) continue;
    ColumnBuilder column(Type::Integer, counts.size());
    for (const db::ScriptCounts& row : counts) column.add_integer(static_cast<std::int64_t>(row.*kCounts[i].member));
    added.push_back(column.finish());
  }
  return rows.plus(with_counts(rows.schema()), added);
}

void ScriptStep::run_for(Hops& hops, const Batch& rows, std::string_view code, const Runner& run) const {
  Rejects rejects;
  std::vector<db::ScriptCounts> counts;
  try {
    counts = run(hops.handles_errors() ? &rejects : nullptr);
  } catch (db::Refusal& refusal) {
    if (refusal.culprit) refusal.at_row(rows.position(*refusal.culprit));
    throw;
  }
  hops.put(without_rejected(hops, rows, with_counts(rows, counts), rejects, code));
}

}  // namespace samovar
