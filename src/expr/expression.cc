#include "expr/expression.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "expr/function.h"

namespace samovar::expr {
namespace {

Verdicts split(const Column& truths, std::size_t rows) {
  const Cells<bool> truth(truths);
  Verdicts verdicts{Rows(rows), Rows(rows)};
  std::size_t yes = 0, no = 0;
  for (Row row = 0; row < rows; ++row) {
    verdicts.yes[yes] = verdicts.no[no] = row;
    const auto is_true = static_cast<std::size_t>(truth[row]);
    yes += is_true;
    no += 1 - is_true;
  }
  verdicts.yes.resize(yes);
  verdicts.no.resize(no);
  return verdicts;
}

Expr constant(const Column& value) {
  return {value.type(), false, [value](const Frame&) { return value; }};
}

/// Evaluates each branch on its own rows, and puts the values back in row order.
Column merge(const Frame& frame, std::span<const Expr> branches, std::span<const Rows> rows) {
  std::vector<Column> parts;
  std::vector<Column::Pick> picks;
  for (const auto& [branch, own] : std::views::zip(branches, rows)) {
    if (own.size() == frame.rows()) return branch.evaluate(frame);
    if (own.empty()) continue;
    const auto part = static_cast<std::uint32_t>(parts.size());
    const bool is_single = parts.emplace_back(branch.evaluate(frame.subset(own))).size() == 1;
    picks.resize(frame.rows());
    for (Row i = 0; i < own.size(); ++i) picks[own[i]] = {part, is_single ? 0 : i};
  }
  return Column::gather(parts, picks);
}

/// Combines the bytes of two Boolean columns, in which NULL is held as false.
template <class Combine>
Expr bytewise(const Expr& a, const Expr& b, Combine combine) {
  const auto kernel = [combine](std::span<const Column> arguments, std::size_t rows, Rejects&) {
    const Cells<bool> left(arguments[0]), right(arguments[1]);
    ColumnBuilder out(Type::Boolean, rows);
    for (std::size_t row = 0; row < rows; ++row) out.add_boolean(combine(left[row], right[row]) != 0);
    return out.finish();
  };
  return apply(kernel, Type::Boolean, {a, b}, false);
}

}  // namespace

Column Frame::slot(std::size_t index) const {
  const std::size_t inputs = batch_->columns().size();
  const Column column = index < inputs ? batch_->column(index).without_notes() : computed_[index - inputs];
  return selection_ && column.size() != 1 ? column.take(*selection_) : column;
}

Frame Frame::subset(Rows rows) const {
  Frame part = *this;
  for (Row& row : rows) row = in_batch(row);
  part.rows_ = rows.size();
  part.selection_ = std::make_shared<const Rows>(std::move(rows));
  return part;
}

Frame Frame::reporting_to(Rejects& rejects) const {
  Frame same = *this;
  same.rejects_ = &rejects;
  return same;
}

Expr slot(std::size_t index, Type type) {
  return {type, false, [index](const Frame& frame) { return frame.slot(index); }};
}

Operand field_of(const Schema& schema, std::string_view name) {
  const std::size_t index = schema.index_of(name);
  return {schema[index], slot(index, schema[index].type)};
}

Expr each_row() {
  return {Type::Boolean, false, [](const Frame& frame) { return Column::nulls(Type::Boolean, frame.rows()); }};
}

Expr constant(const Value& value) { return constant(Column::repeat(value.type(), value, 1)); }
Expr null(Type type) { return constant(Column::nulls(type, 1)); }
Expr integer(std::int64_t value) { return constant(Value::integer(value)); }
Expr number(double value) { return constant(Value::number(value)); }
Expr boolean(bool value) { return constant(Value::boolean(value)); }
Expr string(std::string_view value) { return constant(Value::text(std::string(value))); }

Expr apply(Kernel kernel, Type result, std::vector<Expr> arguments, bool can_fail) {
  can_fail = can_fail || std::ranges::any_of(arguments, &Expr::can_fail);
  return {result, can_fail, [kernel = std::move(kernel), arguments = std::move(arguments)](const Frame& frame) {
            std::vector<Column> columns;
            std::size_t rows = 1;
            for (const Expr& argument : arguments) {
              if (columns.emplace_back(argument.evaluate(frame)).size() != 1) rows = frame.rows();
            }
            Rejects rejects;
            Column values = kernel(columns, rows, rejects);
            for (auto& [row, error] : rejects) {
              const std::size_t end = rows == 1 ? frame.rows() : row + 1;
              for (std::size_t failed = row; failed < end; ++failed) frame.reject(failed, error);
            }
            return values;
          }};
}

Expr if_else(const Expr& condition, const Expr& then, const Expr& otherwise) {
  SAMOVAR_ASSERT(condition.type() == Type::Boolean && then.type() == otherwise.type());
  const bool can_fail = condition.can_fail() || then.can_fail() || otherwise.can_fail();
  return {then.type(), can_fail, [condition, branches = std::array{then, otherwise}](const Frame& frame) {
            auto [yes, no] = split(condition.evaluate(frame), frame.rows());
            return merge(frame, branches, std::array{std::move(yes), std::move(no)});
          }};
}

Expr choice(const Expr& index, std::vector<Expr> branches) {
  const Type type = branches.front().type();
  const bool can_fail = index.can_fail() || std::ranges::any_of(branches, &Expr::can_fail);
  branches.push_back(null(type));
  return {type, can_fail, [index, branches = std::move(branches)](const Frame& frame) {
            const Column indexes = index.evaluate(frame);
            const Cells<std::int64_t> chosen(indexes);
            const std::size_t none = branches.size() - 1;
            std::vector<Rows> rows(branches.size());
            for (Row row = 0; row < frame.rows(); ++row) {
              rows[chosen.is_null(row) ? none : std::min<std::size_t>(chosen[row], none)].push_back(row);
            }
            return merge(frame, branches, rows);
          }};
}

Expr both(const Expr& a, const Expr& b) {
  return b.can_fail() ? if_else(a, is_true(b), boolean(false)) : bytewise(a, b, std::bit_and());
}

Expr either(const Expr& a, const Expr& b) {
  return b.can_fail() ? if_else(a, boolean(true), is_true(b)) : bytewise(a, b, std::bit_or());
}

Expr is_true(const Expr& value) { return bytewise(value, boolean(true), std::bit_and()); }

Expr negation(const Expr& a) { return bytewise(a, boolean(true), std::bit_xor()); }

Expr is_null(const Expr& value) {
  const auto kernel = [](std::span<const Column> arguments, std::size_t rows, Rejects&) {
    ColumnBuilder out(Type::Boolean, rows);
    for (std::size_t row = 0; row < rows; ++row) out.add_boolean(arguments[0].is_null(row));
    return out.finish();
  };
  return apply(kernel, Type::Boolean, {value}, false);
}

Expr coalesce(const Expr& a, const Expr& b) {
  SAMOVAR_ASSERT(a.type() == b.type());
  return {a.type(), a.can_fail() || b.can_fail(), [=](const Frame& frame) {
            Column values = a.evaluate(frame);
            Rows missing;
            for (Row row = 0; values.may_have_nulls() && row < values.size(); ++row) {
              if (values.is_null(row)) missing.push_back(row);
            }
            if (missing.empty()) return values;
            if (missing.size() == values.size()) return b.evaluate(frame);
            const std::array parts = {values, b.evaluate(frame.subset(missing))};
            std::vector<Column::Pick> picks(frame.rows());
            for (Row row = 0; row < picks.size(); ++row) picks[row] = {0, row};
            for (Row i = 0; i < missing.size(); ++i) picks[missing[i]] = {1, parts[1].size() == 1 ? 0 : i};
            return Column::gather(parts, picks);
          }};
}

Expr required(const Expr& value, std::string message) {
  const auto kernel = [message = std::move(message)](std::span<const Column> arguments, std::size_t rows,
                                                     Rejects& rejects) {
    const Column& column = arguments[0];
    for (std::size_t row = 0; column.may_have_nulls() && row < rows; ++row) {
      if (column.is_null(row)) rejects.add(row, Error(message));
    }
    return column;
  };
  return apply(kernel, value.type(), {value});
}

Expr failure(Type type, std::string message) { return required(null(type), std::move(message)); }

Expr tolerant(const Expr& value) { return if_else(fails(value), null(value.type()), value); }

Expr fails(const Expr& value) {
  return {Type::Boolean, false, [value](const Frame& frame) {
            Rejects rejects;
            const Frame trial = frame.reporting_to(rejects);
            value.evaluate(trial);
            ColumnBuilder out(Type::Boolean, frame.rows());
            for (std::size_t row = 0; row < frame.rows(); ++row) out.add_boolean(trial.is_rejected(row));
            return out.finish();
          }};
}

Column broadcast(const Column& column, std::size_t rows) {
  return column.size() == rows ? column : Column::repeat(column.type(), column.at(0), rows);
}

Verdicts decide(const Expr& condition, const Batch& batch, Rejects& rejects) {
  Verdicts verdicts = split(condition.evaluate(Frame(batch, rejects)), batch.rows());
  if (!rejects.empty()) {
    for (Rows* rows : {&verdicts.yes, &verdicts.no})
      std::erase_if(*rows, [&](Row row) { return rejects.contains(row); });
  }
  return verdicts;
}

}  // namespace samovar::expr
