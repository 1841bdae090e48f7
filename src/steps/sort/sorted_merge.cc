#include "engine/step.h"
#include "steps/sort/sorter.h"
#include "value/sort_key.h"

namespace samovar {
namespace {

struct MergeField {
  std::string name;
  bool ascending = false;

  void declare(Declaration& o) {
    o("name", name, "Field", "A field by which the inputs are sorted.").names(Role::Field).injected_as("FIELD_NAME");
    o("ascending", ascending, "Ascending", "Smallest first, and NULL before that.").injected_as("ASCENDING");
  }
};

/// It sorts, and so does not have to trust the order of its inputs.
class SortedMerge : public Step {
  void declare(Declaration& o) override { o.list("fields/field", fields_, "Fields", "The most significant first."); }

  Schema fields(const InputFields& in) override { return bind(in.main()); }

  Schema bind(const Schema& in) {
    std::vector<Field> out = in.to_vector();
    std::vector<std::size_t> indexes;
    for (const MergeField& field : fields_)
      out[indexes.emplace_back(in.index_of(field.name))].descending = !field.ascending;
    out_ = Schema(std::move(out));
    keys_ = KeyFields(out_, std::move(indexes));
    return out_;
  }

  Task<> run(Hops& hops) override {
    while (const auto batch = co_await hops.input().next()) {
      if (batch->position(0) == 1) bind(batch->schema());
      sorter_.add_in_parallel(hops, {out_, batch->columns(), batch->rows()},
                              [this](const Batch& rows) { return keys_.sort_keys(rows); });
    }
    co_await sorter_.put_all(hops);
  }

  std::vector<MergeField> fields_;

  Schema out_;
  KeyFields keys_;
  Sorter sorter_;
};

const RegisterStep<SortedMerge> kType({
    .id = "SortedMerge",
    .name = "Sorted merge",
    .category = "Joins",
    .help = "Makes one sorted stream of several. Rows with equal keys come in hop order.",
});

}  // namespace
}  // namespace samovar
