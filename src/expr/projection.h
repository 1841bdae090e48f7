#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "expr/expression.h"

namespace samovar::expr {

/// Computes fields one after another, each from the incoming ones and those before it.
class Projection {
 public:
  Projection() = default;
  explicit Projection(const Schema& in);

  const Schema& input() const { return input_; }
  /// The fields so far, with the temporary ones.
  const Schema& fields() const { return fields_; }
  /// The present value of a field. A missing one is an Error.
  Operand operator[](std::string_view name) const { return at(fields_.index_of(name)); }
  Operand at(std::size_t index) const { return {fields_[index], slot(slots_[index], fields_[index].type)}; }

  /// In each, `value` must be of the field's type.
  void add(const Field& field, const Expr& value);
  void add_temporary(const Field& field, const Expr& value);
  void replace(std::size_t index, const Field& field, const Expr& value);

  const Schema& output() const { return output_; }
  /// An error names the field being computed, and carries `error_code`.
  Batch apply(const Batch& in, Rejects& rejects, std::string_view error_code = {}) const;

 private:
  struct Computation {
    std::string name;
    Expr value;
  };
  std::size_t compute(const Field& field, const Expr& value);

  Schema input_, fields_, output_;
  std::vector<Computation> computations_;
  std::vector<std::size_t> slots_;  ///< For each of `fields_`.
  std::vector<std::size_t> kept_;   ///< For each of `output_`, its place in `fields_`.
};

}  // namespace samovar::expr
