#include "engine/step.h"
#include "value/convert.h"
#include "value/default_mask.h"
#include "value/key_index.h"

namespace samovar {
namespace {

class ClosureGenerator : public Step {
  void declare(Declaration& o) override {
    o("parent_id_field", parent_, "Parent ID field", "NULL at a root.").names(Role::Field);
    o("child_id_field", child_, "Child ID field", "The last row for a child counts.").names(Role::Field);
    o("distance_field", distance_, "Distance field", "The field for the levels between two.").names(Role::NewField);
    o("is_root_zero", zero_is_root_, "Root is zero", "The Integer parent 0 stands for none.");
  }

  Schema fields(const InputFields& in) override { return closure_of(in.main()); }

  Schema closure_of(const Schema& in) const {
    const Field &parent = in[in.index_of(parent_)], &child = in[in.index_of(child_)];
    if (parent.type != child.type) {
      throw Error(
          "the parent is a {} and the child a {}, so that Kettle would find no grandparents; give both one type",
          name_of(parent.type), name_of(child.type));
    }
    return Schema({parent}).plus(child).plus(new_field(distance_, Type::Integer, 10));
  }

  Task<> run(Hops& hops) override {
    std::vector<Column> parents, children;
    while (const auto batch = co_await hops.input().next()) {
      if (out_.empty()) out_ = closure_of(batch->schema());
      parents.push_back(batch->column(batch->schema().index_of(parent_)).without_notes());
      children.push_back(batch->column(batch->schema().index_of(child_)).without_notes());
    }
    if (children.empty()) co_return;
    link(Column::concat(parents), Column::concat(children));

    BatchBuilder rows(out_);
    for (Row node = 0; node < nodes_.size(); ++node) {
      add_ancestors(node, rows);
      if (rows.full()) co_await hops.send(rows.finish());
    }
    hops.put(rows.finish());
  }

  void link(const Column& parents, const Column& children) {
    KeyIndex index;
    const Rows ids = index.insert(Keys({&children, 1}, children.size(), Equality::Exact));
    Rows last_rows(index.size());
    for (Row row = 0; row < ids.size(); ++row) last_rows[ids[row]] = row;
    nodes_ = children.take(last_rows);
    parents_ = parents.take(last_rows);
    parent_nodes_ = index.find(Keys({&parents_, 1}, parents_.size(), Equality::Exact));
  }

  bool is_root(Row node) const {
    return parents_.is_null(node) ||
           (zero_is_root_ && parents_.type() == Type::Integer && parents_.values<std::int64_t>()[node] == 0);
  }

  void add_ancestors(Row child, BatchBuilder& rows) const {
    const auto add = [&](const Column& ids, Row ancestor, std::int64_t distance) {
      rows[0].add_from(ids, ancestor);
      rows[1].add_from(nodes_, child);
      rows[2].add_integer(distance);
      rows.end_row();
    };
    add(nodes_, child, 0);
    std::size_t distance = 0;
    for (Row node = child; node != kNoRow && !is_root(node); node = parent_nodes_[node]) {
      if (++distance > nodes_.size())
        throw Error("{} is its own ancestor", shown(Printer(out_[1]).print(nodes_.at(node)))).in_field(child_);
      add(parents_, node, static_cast<std::int64_t>(distance));
    }
  }

  std::string parent_, child_, distance_;
  bool zero_is_root_ = false;

  Schema out_;
  Column nodes_, parents_;
  Rows parent_nodes_;  ///< kNoRow for a parent that is nobody's child.
};

const RegisterStep<ClosureGenerator> kType({
    .id = "ClosureGenerator",
    .name = "Closure generator",
    .category = "Transform",
    .help = "Turns pairs of parent and child into a row for each node and each of its ancestors.",
});

}  // namespace
}  // namespace samovar
