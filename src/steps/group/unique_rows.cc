#include <array>

#include "base/ascii.h"
#include "engine/step.h"
#include "steps/group/duplicate_rows.h"
#include "steps/group/grouped_input.h"
#include "value/default_mask.h"

namespace samovar {
namespace {

struct ComparedField {
  std::string name, ignore_case;

  void declare(Declaration& o) {
    o("name", name, "Field", "A field to compare.").names(Role::Field);
    o("case_insensitive", ignore_case, "Ignore case", "Unless it is N, this step and later ones ignore the case.");
  }
};

class UniqueRows : public Step {
  void declare(Declaration& o) override {
    o.list("fields/field", fields_, "Fields to compare", "With none, whole rows are compared.");
    o("count_rows", counts_, "Add counter", "Adds the number of rows that had the key.");
    o("count_field", count_field_, "Counter field", "The field for that number.").names(Role::NewField);
    duplicates_.declare(o);
  }

  FieldUse needs(const FieldUse& following) const override {
    FieldUse use = fields_.empty() ? FieldUse::all() : following;
    for (const ComparedField& field : fields_) use.add(field.name);
    return use;
  }

  Schema fields(const InputFields& in) override {
    bind(in.main());
    return out_;
  }

  KeyFields bind(const Schema& in) {
    std::vector<Field> fields = in.to_vector();
    names_.clear();
    for (const ComparedField& field : fields_) {
      fields[in.index_of(field.name)].ignore_case = !ascii::equal_ignoring_case(field.ignore_case, "N");
      names_.push_back(field.name);
    }
    const Schema compared(std::move(fields));
    out_ = counts_ ? compared.plus(new_field(count_field_, Type::Integer, 10, 0)) : compared;
    return names_.empty() ? KeyFields(compared) : KeyFields(compared, names_);
  }

  Task<> run(Hops& hops) override {
    GroupedInput input(hops, repeated_groups(context().variables()), [this](const Schema& in) { return bind(in); });
    std::optional<Batch> open;  // The first row of a group that began in an earlier piece.
    std::vector<std::int64_t> sizes;
    while (const auto piece = co_await input.next()) {
      const Rows firsts = piece->first_rows();
      const std::span kept = std::span(firsts).subspan(open ? 1 : 0);
      duplicates_.reject(hops, piece->rows, kept, names_, "UNR001");
      sizes.resize(firsts.size());
      for (const Row group : piece->groups) ++sizes[group];
      Batch rows = kept.size() == piece->rows.rows() ? piece->rows : piece->rows.take(kept);
      if (open) rows = Batch::concat(std::array{*open, rows});
      if (!piece->closes) {
        open = std::move(rows);
        continue;
      }
      hops.put(counted(rows, sizes));
      open.reset();
      sizes.clear();
    }
  }

  Batch counted(const Batch& rows, std::span<const std::int64_t> sizes) const {
    if (!counts_) return {out_, rows.columns(), rows.rows()};
    ColumnBuilder counts(Type::Integer, sizes.size());
    for (const std::int64_t size : sizes) counts.add_integer(size);
    return rows.plus(out_, counts.finish());
  }

  std::vector<ComparedField> fields_;
  bool counts_ = false;
  std::string count_field_;
  DuplicateRows duplicates_;

  std::vector<std::string> names_;
  Schema out_;
};

const RegisterStep<UniqueRows> kType({
    .id = "Unique",
    .name = "Unique rows",
    .category = "Transform",
    .help = "Keeps the first of each run of rows with the same key.",
});

}  // namespace
}  // namespace samovar
