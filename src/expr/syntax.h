#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace samovar::expr {

/// A parsed Formula or Java expression, before it meets any fields.
struct Syntax {
  enum class Kind : std::uint8_t {
    Number,  ///< As it is written.
    String,  ///< Without its quotes and escapes, as is a Character.
    Character,
    Name,      ///< Of a field; in Java also of a class or constant, with any dots.
    Operator,  ///< With one, two or three operands. "[" indexes an array.
    Call,      ///< A function; in Java a method, whose first child is its receiver.
    Member,    ///< A property of its child, such as an array's length.
    Cast,
    New,
    Array,
  };

  /// A tree that is too deep to evaluate is an Error.
  Syntax(Kind kind, std::string_view text, std::vector<Syntax> children = {});
  template <class... More>
  Syntax(Kind kind, std::string_view text, Syntax first, More... more)
      : Syntax(kind, text, list(std::move(first), std::move(more)...)) {}

  Kind kind;
  std::string text;
  std::vector<Syntax> children;
  int depth = 1;

 private:
  template <class... Children>
  static std::vector<Syntax> list(Children... each) {
    std::vector<Syntax> all;
    (all.push_back(std::move(each)), ...);
    return all;
  }
};

/// What `parse` gives, or nothing where it would throw.
std::optional<Syntax> if_well_formed(Syntax (*parse)(std::string_view), std::string_view source);

/// What the parsers have in common. Each function first skips white space and comments.
class Scanner {
 protected:
  /// `line_comment` starts one; with `block_comments`, so does /*.
  Scanner(std::string_view source, std::string_view line_comment, bool block_comments)
      : rest_(source), source_(source), line_comment_(line_comment), block_comments_(block_comments) {}

  /// The next byte, or 0 at the end.
  char peek();
  bool take(std::string_view symbol);
  /// The first of `symbols` that comes next.
  std::optional<std::string_view> take_any(std::initializer_list<std::string_view> symbols);
  void expect(std::string_view symbol);
  void expect_end();
  /// Empty if no identifier comes next.
  std::string_view take_identifier();
  bool at_number();
  /// Digits, a point, an exponent, and any letters that follow.
  std::string_view take_number();
  [[nodiscard]] Error expected(std::string_view what) const;

  /// Counts a level of recursion while it lives.
  class Nesting {
   public:
    explicit Nesting(Scanner& scanner);
    Nesting(const Nesting&) = delete;
    ~Nesting() { --depth_; }

   private:
    int& depth_;
  };

  std::string_view take_bytes(std::size_t count);
  std::string_view rest_;

 private:
  std::string_view source_, line_comment_;
  bool block_comments_;
  int depth_ = 0;
};

}  // namespace samovar::expr
