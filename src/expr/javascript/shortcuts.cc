#include "expr/javascript/shortcuts.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>

#include <fast_float/fast_float.h>

#include "base/regex.h"
#include "value/text.h"

namespace samovar::js {
namespace {

Handle pass_on(const Handle& function, const Call& call) {
  return {call.js.context(), JS_Call(call.js.context(), function.get(), call.self, call.count, call.values)};
}

/// A pattern in Java's syntax that means the same as a JavaScript one, for an ASCII text.
struct Translation {
  std::string pattern;
  bool matches_only_ascii = true;  ///< Then it means the same for other texts too.
};

/// Nothing for back references, look-around and repeated groups, and for all that the two might read differently.
std::optional<Translation> translate(std::string_view source) {
  for (const std::string_view doubtful : {"[]", "[^]", "&&", "{,"}) {
    if (source.contains(doubtful) || !text::is_ascii(source)) return std::nullopt;
  }
  Translation result;
  bool in_class = false;
  while (!source.empty()) {
    const std::string_view next = source.substr(0, source[0] == '\\' ? 2 : 1);
    source.remove_prefix(next.size());
    const bool is_word_escape = next.size() == 2 && text::is_letter_or_digit(static_cast<char32_t>(next[1]));
    if (is_word_escape && !std::string_view("dDsSwWtnr").contains(next[1])) return std::nullopt;
    if (in_class ? next == "[" || (is_word_escape && source.starts_with('-') && !source.starts_with("-]"))
                 : (next == "(" && source.starts_with('?') && !source.starts_with("?:")) ||
                       (next == ")" && source.find_first_of("*+?{") == 0))
      return std::nullopt;
    if ((is_word_escape && std::string_view("DsSwW").contains(next[1])) || (!in_class && next == ".") ||
        (next == "[" && source.starts_with('^')))
      result.matches_only_ascii = false;
    result.pattern += next == "$" && !in_class ? "\\z" : next;
    if (next == "[" || next == "]") in_class = next == "[";
  }
  return result;
}

class QuickPattern {
 public:
  QuickPattern(const Translation& translation, bool global)
      : regex_(translation.pattern), matcher_(regex_), any_text_(translation.matches_only_ascii), global_(global) {}

  /// Nothing if it is for QuickJS to do.
  std::optional<Handle> apply(PatternUse::Method method, const Call& call) {
    const Utf8 subject(call[0]);
    const std::string_view text = subject.view();
    // An empty match could fall inside a surrogate pair.
    const auto is_foreign = [limit = any_text_ ? 0xF0 : 0x80](char c) {
      return static_cast<unsigned char>(c) >= limit;
    };
    if (!subject.is_exact() || std::ranges::any_of(text, is_foreign)) return std::nullopt;
    if (method == PatternUse::Method::Replace) return replace(text, call);
    const bool found = matcher_.find(text);
    if (method == PatternUse::Method::Test) return call.js.make(found);
    if (!found) return Handle::null();
    Handle groups = call.js.make_array();
    for (std::size_t i = 0; i <= regex_.group_count(); ++i) {
      const auto group = matcher_.group(i);
      JS_DefinePropertyValueUint32(call.js.context(), groups.get(), static_cast<std::uint32_t>(i),
                                   group ? call.js.make(*group).release() : JS_UNDEFINED, JS_PROP_C_W_E);
    }
    return groups;
  }

 private:
  std::optional<Handle> replace(std::string_view text, const Call& call) {
    if (!call[1].is_string()) return std::nullopt;
    const Utf8 by(call[1]);
    if (!by.is_exact() || by.view().contains('$')) return std::nullopt;
    if (!matcher_.find(text)) return call[0].is_string() ? call[0] : call.js.make(text);
    replaced_.clear();
    std::size_t done = 0;
    do {
      replaced_.append(text.substr(done, matcher_.start() - done));
      replaced_.append(by.view());
      done = matcher_.end();
    } while (global_ && matcher_.find_next());
    replaced_.append(text.substr(done));
    return call.js.make(replaced_.empty() ? "" : replaced_.view());
  }

  Regex regex_;
  Regex::Matcher matcher_;
  Buffer replaced_;
  bool any_text_, global_;
};

}  // namespace

void offer_number_shortcuts(Interpreter& js) {
  js.offer("parseInt", [standard = js.global()["parseInt"]](const Call& call) {
    if (call[0].is_string() && (call.count == 1 || (call[1].is_number() && call[1].number() == 10))) {
      const Utf8 text(call[0]);
      std::uint32_t value = 0;
      const auto [end, error] = std::from_chars(text.view().begin(), text.view().end(), value);
      if (error == std::errc() && end == text.view().end()) return call.js.make(value);
    }
    return pass_on(standard, call);
  });
  js.offer("parseFloat", [standard = js.global()["parseFloat"]](const Call& call) {
    if (call[0].is_string()) {
      const Utf8 text(call[0]);
      double value = 0;
      if (fast_float::from_chars(text.view().begin(), text.view().end(), value).ec == std::errc() &&
          std::isfinite(value))
        return call.js.make(value);
    }
    return pass_on(standard, call);
  });
}

Handle make_pattern(Interpreter& js, const PatternUse& use) {
  using Method = PatternUse::Method;
  Handle regexp = js.run(js.compile(with_wide_words(use.literal), ""));
  const std::size_t end = use.literal.rfind('/');
  const std::string_view flags = std::string_view(use.literal).substr(end + 1);
  const auto translation = translate(std::string_view(use.literal).substr(1, end - 1));
  if (!translation || !(flags.empty() || (flags == "g" && use.method == Method::Replace))) return regexp;
  std::shared_ptr<QuickPattern> quick;
  try {
    quick = std::make_shared<QuickPattern>(*translation, flags == "g");
  } catch (const Error&) {
    return regexp;  // JavaScript takes as text some of what Java refuses.
  }
  const Handle key = use.method == Method::Exec ? js.make("exec")
                     : use.method == Method::Test
                         ? js.make("test")
                         : js.global()["Symbol"][use.method == Method::Match ? "match" : "replace"];
  const Handle reflect = js.global()["Reflect"];
  const auto method = [quick, method = use.method, standard = reflect.invoke("get", {regexp, key})](const Call& call) {
    auto result = quick->apply(method, call);
    return result ? *std::move(result) : pass_on(standard, call);
  };
  reflect.invoke("set", {regexp, key, js.make_function("", method)});
  return regexp;
}

}  // namespace samovar::js
