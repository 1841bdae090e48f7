#include "expr/javascript/compiled_masks.h"
#include "expr/javascript/functions.h"
#include "expr/javascript/native.h"
#include "expr/library/markup.h"
#include "expr/library/strings.h"
#include "value/binary_text.h"
#include "value/text.h"

namespace samovar::js {
namespace {

/// Java's \s, by which ltrim and rtrim go.
constexpr std::string_view kBlanks = " \t\n\v\f\r";

std::int64_t rounded(double position) {
  return std::isnan(position) ? 0 : static_cast<std::int64_t>(std::clamp(std::floor(position + 0.5), -0x1p31, 0x1p31));
}

std::string substr(Text whole, double from, std::optional<double> length) {
  const std::int64_t first = rounded(from);
  if (first < 0 || first > expr::length_of(whole))
    throw Error("substr() cannot start at {} in {}", first, shown(whole));
  const auto end =
      length ? static_cast<std::size_t>(first + std::max<std::int64_t>(rounded(*length), 0)) : std::string::npos;
  return std::string(text::substring(whole, first, end));
}

/// Whole fillers, so that a long one may overshoot.
std::string padding(Text value, Text filler, int width) {
  const std::int64_t missing = width - expr::length_of(value), each = expr::length_of(filler);
  return missing <= 0 || each == 0 ? "" : written(expr::repeat, filler, (missing + each - 1) / each);
}

Handle replace(const Call& call) {
  if (call.count < 3 || call.count % 2 == 0) throw Error("replace() takes a text and pairs of pattern and replacement");
  if (call[0].is_missing() || call[1].is_missing()) return call[call[0].is_missing() ? 0 : 1];
  std::string result = call[0].text();
  for (int i = 1; i < call.count; i += 2)
    result = written(expr::replace_matches, result, call[i].text(), call[i + 1].text());
  return call.js.make(result);
}

Handle decode(const Call& call) {
  if (call.count < 2) throw Error("decode() takes a value, pairs of value and result, and perhaps a default");
  if (call[0].is_missing() || call[1].is_missing()) return call[call[0].is_missing() ? 0 : 1];
  const auto primitive = [&](int index) {
    return call[index].is_object() ? call[index].invoke("valueOf") : call[index];
  };
  const Handle value = primitive(0);
  for (int i = 1; i + 1 < call.count; i += 2) {
    if (JS_StrictEq(call.js.context(), value.get(), primitive(i).get()) != 0) return call[i + 1];
  }
  return call[call.count % 2 == 0 ? call.count - 1 : 0];
}

Handle first_matching_pattern(const Call& call) {
  if (call.count >= 2 && call[0].is_missing()) return call[0];
  for (int i = 1; i < call.count; ++i) {
    if (call[i].is_missing()) return call[i];
    if (expr::matches(call[0].text(), call[i].text())) return call.js.make(i);
  }
  return call.js.make(-1);
}

Handle groups_of(Interpreter& js, Text value, Text pattern) {
  const Regex regex = regex_for(pattern);
  Regex::Matcher matcher(regex);
  if (regex.group_count() == 0 || !matcher.matches(value)) return Handle::null();
  Handle groups = js.make_array();
  for (std::size_t i = 1; i <= regex.group_count(); ++i) {
    const auto group = matcher.group(i);
    groups.set_at(i - 1, group ? js.java().make_string(*group) : Handle::null());
  }
  return groups;
}

int count_matches(const Handle& value, const Handle& pattern) {
  if (value.is_missing() || pattern.is_missing()) return 0;
  const std::string searched = value.text();
  Regex::Matcher matcher(regex_for(pattern.text()));
  int count = 0;
  for (bool found = !searched.empty() && matcher.find(searched); found; found = matcher.find_next()) ++count;
  return count;
}

bool is_valid_in(Text value, Text encoding) try {
  return text_from_binary(value, encoding).has_value();
} catch (const Error&) {
  return false;
}

}  // namespace

void offer_text_functions(Interpreter& js) {
  const auto offer = offering(js);
  offer("upper", [](Text value) { return text::upper(value); });
  offer("lower", [](Text value) { return text::lower(value); });
  offer("trim", [](Text value) { return text::trimmed(value); });
  offer("ltrim", [](Text value) { return value.substr(std::min(value.find_first_not_of(kBlanks), value.size())); });
  offer("rtrim", [](Text value) { return value.substr(0, value.find_last_not_of(kBlanks) + 1); });
  offer("lpad", [](Text value, Text filler, int width) { return padding(value, filler, width) + value; });
  offer("rpad", [](Text value, Text filler, int width) { return value + padding(value, filler, width); });
  offer("fillString", [](Text filler, int count) {
    if (expr::length_of(filler) != 1) throw Error("fillString() needs one character, not {}", shown(filler));
    return padding("", filler, count);
  });
  offer("substr", [](Text value, double from, std::optional<double> length) { return substr(value, from, length); });
  offer("indexOf", [](const Handle& value, const Handle& part, std::optional<double> from) {
    if (value.is_missing() || part.is_missing()) throw Error("indexOf() cannot search null, or for it");
    return expr::position_of(value.text(), part.text(), rounded(from.value_or(0)));
  });
  offer("removeCRLF", [](Text value) { return written(expr::remove_characters, value, "\r\n"); });
  offer("isCodepage", [](Text value, Text encoding) { return is_valid_in(value, encoding); });
  offer("str2RegExp", [&js](Text value, Text pattern) { return groups_of(js, value, pattern); });
  offer("getOcuranceString", [](const Handle& value, const Handle& pattern) { return count_matches(value, pattern); });
  offer("isEmpty", [](const Handle& value) {
    if (value.is_undefined()) throw Error("isEmpty() was given undefined");
    return value.is_null() || Utf8(value).view().empty();
  });
  offer("isMailValid", [](const Handle& value) { return value.text().contains('@') && value.text().contains('.'); });
  js.offer("replace", replace);
  js.offer("decode", decode);
  js.offer("isRegExp", first_matching_pattern);

  // These take null as the text "null", as Kettle's do.
  const auto offer_edit = [&](std::string_view name, void (*edit)(std::string_view, Buffer&)) {
    offer(name, [edit](const Handle& value) { return written(edit, value.text()); });
  };
  offer_edit("initCap", text::append_capitalised);
  offer_edit("getDigitsOnly", expr::keep_digits);
  offer_edit("removeDigits", expr::remove_digits);
  offer_edit("escapeXml", expr::escape_xml);
  offer_edit("unEscapeXml", expr::unescape_xml);
  offer_edit("escapeHtml", expr::escape_html);
  offer_edit("unEscapeHtml", expr::unescape_html);
  offer_edit("escapeSQL", expr::escape_sql);
  offer_edit("protectXMLCDATA", expr::wrap_in_cdata);
}

}  // namespace samovar::js
