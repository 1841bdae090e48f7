#include "engine/step.h"
#include "steps/group/duplicate_rows.h"
#include "steps/group/grouped_input.h"
#include "steps/sort/numbering.h"

namespace samovar {
namespace {

class UniqueRowsByHashSet : public Step {
  void declare(Declaration& o) override {
    const auto declare_field = [](Declaration& item, std::string& name) {
      item("name", name, "Field", "A field to compare.").names(Role::Field);
    };
    o.list("fields/field", names_, declare_field, "Fields to compare", "With none, whole rows are compared.");
    duplicates_.declare(o);
    o.ignore("store_values", "Keys are always compared in full.");
  }

  FieldUse needs(const FieldUse& following) const override {
    FieldUse use = names_.empty() ? FieldUse::all() : following;
    for (const std::string& name : names_) use.add(name);
    return use;
  }

  Task<> run(Hops& hops) override {
    while (auto batch = co_await hops.input().next()) {
      if (!keys_) bind(batch->schema());
      hops.parallel([this, rows = *batch] { return keys_->hash_keys(rows); },
                    [this, &hops, rows = *batch](const Keys& keys) { take(hops, rows, keys); });
    }
    if (full_) co_await finish_by_sorting(hops);
  }

  void bind(const Schema& in) {
    in_ = in;
    std::vector<Field> fields;
    for (const Field& field : in) fields.push_back(with_plain_order(field));
    const Schema plain(std::move(fields));
    keys_ = names_.empty() ? KeyFields(plain, Equality::Exact)
                           : KeyFields(plain, plain.indexes_of(names_), Equality::Exact);
  }

  void take(Hops& hops, const Batch& rows, const Keys& keys) {
    if (full_) return by_key_.add(with_positions(rows), keys_->sort_keys(rows));
    Rows firsts;
    seen_.insert(keys, &firsts);
    pass(hops, rows, firsts);
    full_ = !memory_.covers(seen_.memory_bytes());
  }

  void pass(Hops& hops, const Batch& rows, const Rows& firsts) const {
    hops.put(firsts.size() == rows.rows() ? rows : rows.take(firsts));
    duplicates_.reject(hops, rows, firsts, names_, "UNRH001");
  }

  /// The rows that came after memory ran out are sorted by key to mark the first of each, and then sorted back.
  Task<> finish_by_sorting(Hops& hops) {
    Sorter by_position;
    SortedGroups groups(by_key_, *keys_);
    for (bool fresh = true; const auto piece = groups.next(); fresh = piece->closes) {
      const Rows known = seen_.find(keys_->hash_keys(piece->rows));
      ColumnBuilder is_first(Type::Boolean, known.size());
      for (Row row = 0; row < known.size(); ++row)
        is_first.add_boolean(known[row] == kNoRow && (row == 0 ? fresh : piece->groups[row] != piece->groups[row - 1]));
      const Schema marked = piece->rows.schema().plus(Field{.name = "first", .type = Type::Boolean});
      by_position.add(piece->rows.plus(marked, is_first.finish()), position_keys(piece->rows));
      co_await hops.room();
    }
    while (const auto marked = by_position.next()) {
      Rows firsts;
      for (Row row = 0; row < marked->rows(); ++row) {
        if (marked->columns().back().values<bool>()[row]) firsts.push_back(row);
      }
      pass(hops, leading_columns(*marked, in_), firsts);
      co_await hops.room();
    }
  }

  std::vector<std::string> names_;
  DuplicateRows duplicates_;

  Schema in_;
  std::optional<KeyFields> keys_;
  KeyIndex seen_;
  Allowance memory_;
  bool full_ = false;
  Sorter by_key_;
};

const RegisterStep<UniqueRowsByHashSet> kType({
    .id = "UniqueRowsByHashSet",
    .name = "Unique rows (HashSet)",
    .category = "Transform",
    .help = "Keeps the first row with each key, in whatever order the rows come.",
});

}  // namespace
}  // namespace samovar
