#pragma once

#include <string>
#include <vector>

#include "steps/transform/projection_step.h"

namespace samovar {

/// A step whose lines each add or replace a field by an expression in some language.
class FormulaStep : public ProjectionStep {
 protected:
  using ProjectionStep::ProjectionStep;

  /// An Error if the source uses what is not supported.
  virtual void check_source(const std::string& source) const = 0;
  /// An expression of the type `stored`. `declared` differs from it only where a field is replaced.
  virtual expr::Expr compile(const std::string& source, const expr::Projection& fields, Type declared,
                             Type stored) const = 0;

 private:
  struct Line {
    std::string name, source, replaced;
    Type type = Type::None;
    int length = -1, precision = -1;

    void declare(Declaration& o);
  };

  void declare(Declaration& o) final;
  void check() final;
  void project(expr::Projection& fields) final;
  void project(const Line& line, expr::Projection& fields) const;

  std::vector<Line> lines_;
};

}  // namespace samovar
