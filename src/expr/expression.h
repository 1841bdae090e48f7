#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "value/batch.h"
#include "value/rejects.h"

/// Conditions, Calculator, Formula and Java expressions all compile to one tree of column operations.
namespace samovar::expr {

/// The rows on which an expression is evaluated: those of a batch, or the ones of them that reach a branch.
class Frame {
 public:
  /// Slots number the batch's columns and then `computed`.
  Frame(const Batch& batch, Rejects& rejects, std::span<const Column> computed = {})
      : batch_(&batch), computed_(computed), rejects_(&rejects), rows_(batch.rows()) {}

  std::size_t rows() const { return rows_; }
  Column slot(std::size_t index) const;
  void reject(std::size_t row, Error error) const { rejects_->add(in_batch(row), std::move(error)); }
  bool is_rejected(std::size_t row) const { return rejects_->contains(in_batch(row)); }

  /// Some of the rows, in ascending order.
  Frame subset(Rows rows) const;
  /// The same rows, with their errors kept apart.
  Frame reporting_to(Rejects& rejects) const;

 private:
  std::size_t in_batch(std::size_t row) const { return selection_ ? (*selection_)[row] : row; }

  const Batch* batch_;
  std::span<const Column> computed_;
  Rejects* rejects_;
  std::size_t rows_;
  std::shared_ptr<const Rows> selection_;
};

/// A typed expression. It is immutable, cheap to copy and safe to evaluate from several threads.
class Expr {
 public:
  using Evaluate = std::function<Column(const Frame&)>;

  Expr() = default;
  Expr(Type type, bool can_fail, Evaluate evaluate)
      : evaluate_(std::make_shared<const Evaluate>(std::move(evaluate))), type_(type), can_fail_(can_fail) {}

  Type type() const { return type_; }
  /// Whether it may reject a row, and so must not be tried on rows that do not reach it.
  bool can_fail() const { return can_fail_; }
  /// One value for each row, or a single one that stands for all. A row that fails is rejected and NULL.
  Column evaluate(const Frame& frame) const { return (*evaluate_)(frame); }

 private:
  std::shared_ptr<const Evaluate> evaluate_;
  Type type_ = Type::None;
  bool can_fail_ = false;
};

/// An expression with the mask and symbols by which it converts.
struct Operand {
  Field field;
  Expr value;
};

/// Makes `rows` values from arguments that each have that many, or one.
using Kernel = std::function<Column(std::span<const Column> arguments, std::size_t rows, Rejects& rejects)>;

Expr slot(std::size_t index, Type type);
/// The field of that name in a batch of this schema. A missing one is an Error.
Operand field_of(const Schema& schema, std::string_view name);
/// A Boolean that is NULL throughout, but has a value for each row: an argument for what is not a constant.
Expr each_row();
Expr constant(const Value& value);
Expr null(Type type);
Expr integer(std::int64_t value);
Expr number(double value);
Expr boolean(bool value);
Expr string(std::string_view value);
/// On constant arguments the kernel runs for one row only.
Expr apply(Kernel kernel, Type result, std::vector<Expr> arguments, bool can_fail = true);

/// Each branch sees only its own rows. The branches are of one type, and a NULL condition is false.
Expr if_else(const Expr& condition, const Expr& then, const Expr& otherwise);
/// The branch that an Integer numbers from 0; NULL if it is NULL or numbers none.
Expr choice(const Expr& index, std::vector<Expr> branches);
/// `b` sees only the rows that `a` does not decide. In these four, NULL is false.
Expr both(const Expr& a, const Expr& b);
Expr either(const Expr& a, const Expr& b);
Expr is_true(const Expr& value);
Expr negation(const Expr& a);

/// An empty text is not NULL here.
Expr is_null(const Expr& value);
/// `a` unless it is NULL.
Expr coalesce(const Expr& a, const Expr& b);
/// Rejects the rows in which `value` is NULL.
Expr required(const Expr& value, std::string message);
/// Rejects every row that reaches it.
Expr failure(Type type, std::string message);
/// NULL, instead of an error, in the rows where `value` fails.
Expr tolerant(const Expr& value);
/// Whether `value` fails.
Expr fails(const Expr& value);

/// A result of evaluate(), with a value in each of `rows` rows.
Column broadcast(const Column& column, std::size_t rows);

struct Verdicts {
  Rows yes, no;
};
/// The rows in which a Boolean expression is true, and the others. Rejected rows are in neither.
Verdicts decide(const Expr& condition, const Batch& batch, Rejects& rejects);

}  // namespace samovar::expr
