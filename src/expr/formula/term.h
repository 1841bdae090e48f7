#pragma once

#include <functional>
#include <span>
#include <vector>

#include "expr/comparison.h"
#include "expr/expression.h"

/// Kettle's formulas are typed as they run. Here each part has one type, and where IF mixes types the use of its
/// result is applied to each branch. NULL is the error value NA: it passes through all that does not test for it.
namespace samovar::expr::formula {

class Term {
 public:
  enum class Origin : std::uint8_t {
    Computed,
    Field,
    DateArithmetic,  ///< A number of days that stands for a date.
  };
  using Use = std::function<Expr(const Term&)>;

  Term(Expr value, Origin origin = Origin::Computed) : value_(std::move(value)), origin_(origin) {}
  /// One of `branches`, as picked by `combine`, which is given them in one type.
  Term(std::vector<Term> branches, const std::function<Expr(std::vector<Expr>)>& combine);

  /// Of two BigNumbers, to 40 decimals.
  static Term ratio(const Expr& dividend, const Expr& divisor);

  /// For branches of several types, a number if all are numbers and otherwise a text.
  const Expr& value() const { return value_; }
  Type type() const { return value_.type(); }
  bool is_ratio() const { return !fraction_.empty(); }
  Origin origin() const { return origin_; }
  /// `use` of this term, or of whichever branch is taken. It must always give the same type.
  Expr through(const Use& use) const { return through_ ? (*through_)(use) : use(*this); }

  /// A BigNumber. A date is its days since 1 January 1900, and a text that is no number or date fails.
  Expr number() const;
  Expr real() const;
  /// Truncated.
  Expr integer() const;
  /// Rounded down, forgiving the error in a quotient's last digit, so that INT(1 / 3 * 3) is 1.
  Expr floor() const;
  Expr text() const;
  Expr logical() const;
  Expr date() const;

 private:
  Expr value_;
  std::vector<Expr> fraction_;  ///< Of a ratio, most of whose uses need not work out 40 decimals.
  Origin origin_ = Origin::Computed;
  std::shared_ptr<const std::function<Expr(const Use&)>> through_;
};

using Arguments = std::span<const Term>;

/// As numbers if one is not a text and both can be numbers; otherwise as texts.
Expr compare(Comparison comparison, const Term& a, const Term& b);
/// Like if_else(), but NULL if the condition is.
Expr branch(const Expr& condition, const Expr& then, const Expr& otherwise);
/// A Number, which fails unless it is finite.
Expr finite(const Expr& real);

}  // namespace samovar::expr::formula
