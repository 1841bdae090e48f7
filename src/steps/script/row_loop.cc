#include "steps/script/row_loop.h"

#include <algorithm>

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "expr/javascript/java_values.h"

namespace samovar {
namespace {

using Form = js::JavaValues::Form;

std::string variable(const std::string& name) {
  return js::is_identifier(name) ? name : fmt::format("globalThis[{}]", nlohmann::json(name).dump());
}

Form form_of(const RowProgram& program, const std::string& name) {
  const auto shows = [&](const ScriptTab& tab) { return tab.script.shows_wrapper(name); };
  return program.is_dynamic() || std::ranges::any_of(program.tabs, shows) ? Form::Wrapper : Form::Primitive;
}

/// As in Kettle, trans_Status counts only if it exists once the first row is done.
constexpr std::string_view kHeedStatus =
    "if ($heed === undefined) { try { trans_Status; $heed = true; } catch { $heed = false; } } "
    "if ($heed && (trans_Status | 0) !== 0) $leave(trans_Status | 0); else ";

}  // namespace

bool RowProgram::names(std::string_view variable) const {
  return std::ranges::any_of(tabs, [&](const ScriptTab& tab) { return tab.script.names(variable); });
}

bool RowProgram::is_dynamic() const {
  return std::ranges::any_of(tabs, [](const ScriptTab& tab) { return tab.script.is_dynamic(); });
}

bool RowProgram::uses(const Field& field) const {
  return names(field.name) || (is_dynamic() && transform->script.code().contains(field.name));
}

bool RowProgram::is_closed() const {
  const auto is_blank = [](const ScriptTab* tab) { return tab == nullptr || tab->script.variables().empty(); };
  return !is_dynamic() && is_blank(start) && is_blank(end) && !names("yield");
}

std::vector<FieldVariable> field_variables(const RowProgram& program, const Schema& in) {
  std::vector<FieldVariable> variables;
  for (std::size_t i = 0; i < in.size(); ++i) {
    if (program.uses(in[i]) || std::ranges::contains(program.results, in[i].name))
      variables.push_back({i, form_of(program, in[i].name)});
  }
  return variables;
}

std::string row_loop(const RowProgram& program, const Schema& in, bool inlined,
                     std::span<const std::string> inherited) {
  std::string locals = "$heed, $first = true, $values", before;
  const auto assign = [&](const std::string& name, std::string_view value) {
    if (inlined && js::is_identifier(name)) locals += ", " + name;
    before += fmt::format("{} = {}; ", variable(name), value);
  };
  for (const std::string& name : inherited) locals += fmt::format(", {0} = globalThis.{0}", name);
  if (program.compatible) before += "$values = $row(); ";
  if (program.names("row")) assign("row", program.compatible ? "$values" : "$row()");
  for (const auto [index, used] : std::views::enumerate(field_variables(program, in))) {
    assign(in[used.field].name,
           program.compatible ? fmt::format("$values.getValue({})", used.field) : fmt::format("$in[{}]", index));
  }
  // All that precedes the script is on its first line, so that messages give its own line numbers.
  return fmt::format(
      "(function* ($next, $in, $row, $run, $put, $leave, $fail) {{ var {}; for (;;) {{ while (!$next()) yield; "
      "try {{ {}{}\n; {}$put({}); }} catch ($thrown) {{ $fail($thrown); }} }} }})",
      locals, before,
      inlined ? program.transform->script.code_without_patterns()
              : "if ($first) $run(true); $first = false; $run(false)",
      program.names("trans_Status") || program.is_dynamic() ? kHeedStatus : "",
      fmt::join(program.results | std::views::transform(variable), ", "));
}

}  // namespace samovar
