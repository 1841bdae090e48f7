#pragma once

#include <string_view>

#include "engine/map_step.h"
#include "expr/projection.h"

namespace samovar {

/// A step that adds or replaces fields by expressions.
class ProjectionStep : public MapStep {
 protected:
  /// `error_code` is what an error hop's code field receives.
  explicit ProjectionStep(std::string_view error_code = {}) : error_code_(error_code) {}

  virtual void project(expr::Projection& fields) = 0;

 private:
  Schema bind(const Schema& in) final {
    projection_ = expr::Projection(in);
    project(projection_);
    return projection_.output();
  }
  Batch map(const Batch& in, Rejects& rejects) const final { return projection_.apply(in, rejects, error_code_); }

  std::string_view error_code_;
  expr::Projection projection_;
};

}  // namespace samovar
