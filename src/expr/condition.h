#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "expr/expression.h"

namespace pugi {
class xml_node;
}

namespace samovar::expr {

/// The condition of Filter rows and Join rows: a test on a field, or a list of conditions that combine from left to
/// right. Evaluate what bind() gives with decide().
class Condition {
 public:
  Condition() = default;
  /// Reads the element that holds a <condition>, or the <key> list of the oldest files.
  static Condition read(const pugi::xml_node& holder);

  /// Whether nothing was entered. Such a condition is false.
  bool empty() const { return parts_.empty() && left_.empty() && test_ != Test::True; }
  /// The names of the fields that it reads.
  std::vector<std::string> fields() const;
  /// Whether a part is linked by a bare NOT. As in Kettle, such a part has no effect.
  bool skips_a_part() const;
  /// A Boolean that is never NULL. A missing field or a malformed constant is an Error.
  Expr bind(const Schema& schema) const;

 private:
  enum class Link : std::uint8_t { None, Or, And, Not, OrNot, AndNot, Xor };
  enum class Test : std::uint8_t {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Regexp,
    IsNull,
    IsNotNull,
    InList,
    Contains,
    StartsWith,
    EndsWith,
    Like,
    True,
  };
  struct Constant {
    Field field;
    std::optional<std::string> text;
  };

  static Condition read_condition(const pugi::xml_node& element, int depth);
  static Test read_test(std::string_view name);
  Expr bind_test(const Schema& schema) const;
  Expr bind_parts(const Schema& schema) const;
  Operand right_side(const Schema& schema) const;

  bool negated_ = false;
  Link link_ = Link::None;  ///< To the conditions before it.
  std::vector<Condition> parts_;
  std::string left_, right_;
  Test test_ = Test::Equal;
  std::optional<Constant> constant_;
};

}  // namespace samovar::expr
