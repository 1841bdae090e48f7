#include "engine/step.h"
#include "steps/field_format.h"
#include "steps/script/outside_functions.h"
#include "steps/script/script_run.h"
#include "value/default_mask.h"

namespace samovar {
namespace {

struct ListedScript {
  enum class Kind : std::uint8_t { Other, Transform, Start, End };
  Kind kind = Kind::Transform;
  std::string name, text;

  void declare(Declaration& o) {
    o.choice("jsScript_type", kind, {{"-1", Kind::Other}, {"0", Kind::Transform}, {"1", Kind::Start}, {"2", Kind::End}},
             "Kind", "0 runs for each row, 1 before the first and 2 after the last. -1 is for LoadScriptFromTab.");
    o("jsScript_name", name, "Name", "The script's tab.").injected_as("SCRIPT_NAME");
    o("jsScript_script", text, "Script", "The code. Variables such as ${X} are not substituted; call getVariable.")
        .names(Role::Script)
        .injected_as("SCRIPT");
  }
};

struct ResultField {
  std::string variable;
  Field field;
  bool replaces = false;

  void declare(Declaration& o) {
    o("name", variable, "Field name", "The script's variable.").names(Role::NewField).injected_as("FIELD_NAME");
    o("rename", field.name, "Rename to", "The field's name, if it is not the variable's.")
        .injected_as("FIELD_RENAME_TO");
    declare_format(o, field, {.type = "type", .length = "length", .precision = "precision"},
                   {.type = "FIELD_TYPE", .length = "FIELD_LENGTH", .precision = "FIELD_PRECISION"});
    o("replace", replaces, "Replace value", "Overwrites the incoming field of either name.")
        .injected_as("FIELD_REPLACE");
  }
};

class JavaScript : public Step {
  void declare(Declaration& o) override {
    o("compatible", compatible_, "Compatibility mode",
      "Fields are Kettle 2's Value objects, with getString() and so on.")
        .injected_as("COMPATIBILITY_MODE");
    o.ignore("optimizationLevel", "It tunes Rhino.");
    o("script", only_script_, "Script", "The code for each row, as Kettle 2 saved it.").names(Role::Script);
    o.list("jsScripts/jsScript", scripts_, "Scripts", "Of several of one kind, the last counts.");
    o.list("fields/field", results_, "Fields", "The variables that become fields.");
  }

  RowProgram program() const {
    using Kind = ListedScript::Kind;
    std::vector<ListedScript> listed = only_script_.empty() ? scripts_ : std::vector<ListedScript>();
    if (!std::ranges::contains(listed, Kind::Transform, &ListedScript::kind))
      listed.push_back({.name = "Script", .text = only_script_});
    RowProgram program{.compatible = compatible_};
    program.tabs.reserve(listed.size());
    for (const auto& [kind, name, text] : listed) {
      const ScriptTab* tab = &program.tabs.emplace_back(name, js::Script(text));
      if (kind != Kind::Other)
        (kind == Kind::Start ? program.start : kind == Kind::End ? program.end : program.transform) = tab;
    }
    return program;
  }

  void check() override {
    const RowProgram all = program();
    for (const ScriptTab& tab : all.tabs) {
      if (&tab != all.start && &tab != all.transform && &tab != all.end && !all.is_dynamic()) continue;
      js::check_supported(tab.script);
      check_outside_functions(tab.script);
    }
  }

  Effect effect() const override {
    Effect greatest = Effect::None;
    for (const ScriptTab& tab : program().tabs) greatest = std::max(greatest, effect_of(tab.script));
    return greatest;
  }

  FieldUse needs(const FieldUse& following) const override {
    const RowProgram all = program();
    if (all.is_dynamic() || all.names("row") || all.names("createRowCopy")) return FieldUse::all();
    FieldUse use = following;
    for (const ScriptTab& tab : all.tabs) {
      for (const std::string& name : tab.script.variables()) use.add(name);
    }
    for (const ResultField& result : results_) use.add(result.variable);
    return use;
  }

  Schema fields(const InputFields& in) override {
    Schema out = in.main();
    for (const ResultField& result : results_) add_field(result, out);
    return out;
  }

  /// Gives the index of the field.
  std::size_t add_field(const ResultField& result, Schema& out) const {
    const auto& [variable, wanted, replaces] = result;
    if (variable.empty()) throw Error("one of its fields has no name");
    if (wanted.type == Type::None) throw Error("give the field a type").in_field(variable);
    const std::string& name = wanted.name.empty() ? variable : wanted.name;
    const std::size_t index = !replaces ? out.size() : out.index_of(out.find(variable) ? variable : name);
    Field field = replaces ? out[index] : new_field(name, wanted.type);
    field.type = wanted.type;
    field.length = wanted.length;
    field.precision = wanted.precision;
    field.origin = context().name();
    out = replaces ? out.replacing(index, field) : out.plus(field);
    return index;
  }

  Task<> run(Hops& hops) override {
    auto batch = co_await hops.input().next();
    if (!batch) co_return;
    const Schema in = batch->schema();
    RowProgram all = program();
    Schema out = in;
    std::vector<std::size_t> targets;
    for (const ResultField& result : results_) {
      const std::size_t index = add_field(result, out);
      // In compatibility mode Kettle stores a field's Value last, over any replacement.
      if (compatible_ && index < in.size() && all.uses(in[index]) && in[index].type == out[index].type) continue;
      targets.push_back(index);
      all.results.push_back(result.variable);
    }
    ScriptRun script(all, in, out, std::move(targets), context(), hops);
    for (; batch; batch = co_await hops.input().next()) {
      if (!script.process(*batch)) co_return;
    }
    script.finish();
  }

  bool compatible_ = true;
  std::string only_script_;
  std::vector<ListedScript> scripts_;
  std::vector<ResultField> results_;
};

const RegisterStep<JavaScript> kType({
    .id = "ScriptValueMod",
    .name = "Modified JavaScript value",
    .category = "Scripting",
    .help = "Runs JavaScript for each row. Its variables keep their values from row to row.",
    .former_id = "ScriptValue",
});

}  // namespace
}  // namespace samovar
