#include "expr/formula/formula.h"

#include "steps/scripting/formula_step.h"

namespace samovar {
namespace {

class Formula : public FormulaStep {
  void check_source(const std::string& source) const override { expr::Formula::check_support(source); }

  expr::Expr compile(const std::string& source, const expr::Projection& fields, Type, Type stored) const override {
    return expr::Formula(source).bind(fields, stored);
  }
};

const RegisterStep<Formula> kType({
    .id = "Formula",
    .name = "Formula",
    .category = "Scripting",
    .help = "Computes fields by spreadsheet formulas, such as IF([price] > 100; \"dear\"; \"cheap\").",
});

}  // namespace
}  // namespace samovar
