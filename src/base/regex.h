#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/buffer.h"

namespace samovar {

/// A regular expression in Java's syntax, over UTF-8. Flags go in the pattern, as in "(?i)abc". It is immutable,
/// cheap to copy and safe to use from several threads. A search that backtracks without end is an Error.
class Regex {
 public:
  class Matcher;
  class Replacement;

  /// A malformed pattern is an Error.
  explicit Regex(std::string_view pattern);
  /// The pattern that matches just `text`.
  static std::string quote(std::string_view text);

  const std::string& pattern() const;
  /// Not counting group 0, the whole match.
  std::size_t group_count() const;

  /// Whether all of `text` matches.
  bool matches(std::string_view text) const;
  /// Whether any part of `text` matches.
  bool found_in(std::string_view text) const;
  /// Java's String.replaceAll, for cold paths; kernels keep a Matcher and a Replacement.
  std::string replace_all(std::string_view text, std::string_view replacement) const;
  /// Java's String.split: with a `limit` of 0 trailing empty parts are dropped, and a positive one bounds the parts.
  std::vector<std::string_view> split(std::string_view text, int limit = 0) const;

 private:
  struct Code;
  std::shared_ptr<const Code> code_;
};

/// What a match is replaced by: text with $1, ${name} and backslash escapes.
class Regex::Replacement {
 public:
  /// A reference to a group that `regex` lacks is an Error.
  Replacement(const Regex& regex, std::string_view text);
  /// The replacement that gives just `text`.
  static std::string quote(std::string_view text);

  void append(const Matcher& match, Buffer& out) const;

 private:
  struct Part {
    std::string text;
    std::optional<std::size_t> group;  ///< It follows the text.
  };
  std::vector<Part> parts_;
};

/// One thread's searches with a Regex. Make one for a batch: matching allocates nothing. The groups point into the
/// text, which must outlive their use.
class Regex::Matcher {
 public:
  explicit Matcher(const Regex& regex);

  bool matches(std::string_view text);
  /// The first match at or after byte `from`.
  bool find(std::string_view text, std::size_t from = 0);
  /// The match after the last one that was found.
  bool find_next();

  /// Nothing if the group took no part in the match.
  std::optional<std::string_view> group(std::size_t index = 0) const;
  /// The match's place in the text, in bytes.
  std::size_t start() const { return offsets_[0]; }
  std::size_t end() const { return offsets_[1]; }

  /// Each appends `text`, with the matches replaced, to `out`.
  void replace_all(std::string_view text, const Replacement& replacement, Buffer& out);
  void replace_first(std::string_view text, const Replacement& replacement, Buffer& out);

 private:
  std::shared_ptr<const Code> code_;
  std::shared_ptr<void> match_data_;
  const std::size_t* offsets_;
  std::string_view text_;
};

}  // namespace samovar
