#include "expr/conversion.h"
#include "expr/java/java_expression.h"
#include "steps/scripting/formula_step.h"

namespace samovar {
namespace {

class UserDefinedJavaExpression : public FormulaStep {
 public:
  UserDefinedJavaExpression() : FormulaStep("UJE001") {}

 private:
  void check_source(const std::string& source) const override { expr::JavaExpression::check_support(source); }

  expr::Expr compile(const std::string& source, const expr::Projection& fields, Type declared,
                     Type stored) const override {
    return expr::converted(expr::JavaExpression(source).bind(fields, declared), stored);
  }
};

const RegisterStep<UserDefinedJavaExpression> kType({
    .id = "Janino",
    .name = "User defined Java expression",
    .category = "Scripting",
    .help = "Computes fields by Java expressions, such as name.trim().toUpperCase().",
});

}  // namespace
}  // namespace samovar
