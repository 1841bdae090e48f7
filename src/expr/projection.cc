#include "expr/projection.h"

#include <algorithm>
#include <numeric>

namespace samovar::expr {

Projection::Projection(const Schema& in) : input_(in), fields_(in), output_(in), slots_(in.size()) {
  std::iota(slots_.begin(), slots_.end(), 0);
  kept_ = slots_;
}

std::size_t Projection::compute(const Field& field, const Expr& value) {
  SAMOVAR_ASSERT(field.type == value.type());
  computations_.push_back({field.name, value});
  return input_.size() + computations_.size() - 1;
}

void Projection::add(const Field& field, const Expr& value) {
  kept_.push_back(fields_.size());
  output_ = output_.plus(field);
  add_temporary(field, value);
}

void Projection::add_temporary(const Field& field, const Expr& value) {
  fields_ = fields_.plus(field);
  slots_.push_back(compute(field, value));
}

void Projection::replace(std::size_t index, const Field& field, const Expr& value) {
  fields_ = fields_.replacing(index, field);
  output_ = output_.replacing(std::ranges::find(kept_, index) - kept_.begin(), field);
  slots_[index] = compute(field, value);
}

Batch Projection::apply(const Batch& in, Rejects& rejects, std::string_view error_code) const {
  std::vector<Column> computed;
  computed.reserve(computations_.size());
  for (const auto& [name, value] : computations_) {
    Rejects failures;
    computed.push_back(value.evaluate(Frame(in, failures, computed)));
    for (const auto& [row, error] : failures) {
      rejects.add(row, Error("cannot compute {}: {}", shown(name), error.message()).with_code(error_code));
    }
  }
  std::vector<Column> columns;
  columns.reserve(kept_.size());
  for (const std::size_t index : kept_) {
    const std::size_t slot = slots_[index];
    columns.push_back(slot < input_.size() ? in.columns()[slot] : broadcast(computed[slot - input_.size()], in.rows()));
  }
  return {output_, std::move(columns), in.rows()};
}

}  // namespace samovar::expr
