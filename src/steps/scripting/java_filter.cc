#include "expr/java/java_expression.h"
#include "steps/flow/filter_step.h"

namespace samovar {
namespace {

class JavaFilter : public FilterStep {
  void declare(Declaration& o) override {
    declare_targets(o);
    o("condition", source_, "Condition", "A Java expression that gives a boolean.").names(Role::Script).variables();
  }

  void check() override { expr::JavaExpression::check_support(source_); }

  expr::Expr condition(const Schema& in) override {
    return expr::required(expr::JavaExpression(source_).bind(expr::Projection(in), Type::Boolean),
                          "the condition gives null");
  }

  std::string source_;
};

const RegisterStep<JavaFilter> kType({
    .id = "JavaFilter",
    .name = "Java filter",
    .category = "Flow",
    .help = "Keeps the rows for which a Java expression is true, or sends them and the others to different steps.",
});

}  // namespace
}  // namespace samovar
