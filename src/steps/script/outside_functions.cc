#include "steps/script/outside_functions.h"

#include <cstdio>

#include "base/ascii.h"
#include "db/database.h"
#include "engine/transformation_run.h"
#include "expr/javascript/compiled_masks.h"
#include "expr/javascript/native.h"
#include "expr/javascript/variable_space.h"
#include "formats/file_stage.h"
#include "formats/path.h"
#include "value/binary_text.h"
#include "value/calendar.h"

namespace samovar {
namespace {

using js::Call;
using js::Handle;
using js::Text;

/// Sets it in the step, the transformation and the scopes above that `reach` takes in.
void set_variable(StepContext& context, Text name, Text value, std::string_view reach) {
  if (reach.size() != 1 || !std::string_view("pgrs").contains(reach))
    throw Error("setVariable() needs the scope s, r, g or p, not {}", shown(reach));
  context.variables().set(name, value);
  int levels = reach == "p" ? 2 : reach == "g" ? 3 : std::numeric_limits<int>::max();
  for (Scope* scope = &context.run().scope; scope != nullptr && levels > 0; scope = scope->parent, --levels) {
    if (scope->kind != Scope::Kind::Process || reach == "s") scope->variables.set(name, value);
  }
}

void offer_variables(js::Interpreter& js, StepContext& context) {
  const auto offer = js::offering(js);
  const std::string& transformation = context.run().transformation().name;
  js.offer_value("_TransformationName_", [&] { return js.make(transformation); });
  offer("getTransformationName", [&] { return transformation; });
  offer("getVariable", [&](const Handle& name, const Handle& otherwise) {
    return context.variables().find(name.text()).value_or(otherwise.text());
  });
  offer("setVariable", [&](const Handle& name, const Handle& value, const Handle& reach) {
    set_variable(context, name.text(), value.text(), reach.text());
  });
  offer("getEnvironmentVar", [&](const Handle& name) { return context.variables().find(name.text()).value_or(""); });
  offer("setEnvironmentVar",
        [&](const Handle& name, const Handle& value) { set_variable(context, name.text(), value.text(), "s"); });
}

void offer_logging(js::Interpreter& js, const Log& log) {
  const auto offer = js::offering(js);
  offer("writeToLog", [&log](Text first, const std::optional<std::string>& message) {
    // The letters are in the order of the levels, from Error on.
    const std::size_t level = std::string_view("embldr").find(message ? ascii::lower(first) : "d");
    if (level != std::string_view::npos && (!message || first.size() == 1))
      log.write(static_cast<LogLevel>(level + 1), message.value_or(first));
  });
  const auto print = [](const Call& call, std::string_view end) {
    for (int i = 0; i < call.count; ++i) fmt::print("{}", call[i].text());
    fmt::print("{}", end);
    return Handle();
  };
  offer("print", [print](const Call& call) { return print(call, ""); });
  offer("println", [print](const Call& call) { return print(call, "\n"); });
  // It opens a dialog in Spoon, and does nothing elsewhere.
  offer("Alert", [](const Call&) { return ""; });
}

std::string read_text(const FileStage& files, Text name, Text encoding) {
  auto text = text_from_binary(files.read(local_path(name)), encoding);
  if (text) return *std::move(text);
  throw Error(
      "{} has bytes that are not valid in its encoding, for which Kettle would put U+FFFD. Give the encoding as "
      "loadFileContent's second argument",
      shown(name));
}

void transfer(FileStage& files, Text from, Text to, const Handle& overwrite, bool moves) {
  const auto source = local_path(from), target = local_path(to);
  if (!files.status(source).is_file() || (files.exists(target) && !overwrite.truthy())) return;
  files.create_folder(target.parent_path());
  moves ? files.move(source, target) : files.copy(source, target);
}

// As in Kettle, asking about a file that is missing, or copying it, is no error.
void offer_files(js::Interpreter& js, StepContext& context) {
  const auto offer = js::offering(js);
  const auto status = [&context](Text name) { return context.files().status(local_path(name)); };
  const auto if_exists = [status](Text name, std::string answer) {
    return status(name).exists() ? std::optional(std::move(answer)) : std::nullopt;
  };
  offer("fileExists", [=](Text name) { return status(name).is_file(); });
  offer("isFile", [=](Text name) { return status(name).is_file(); });
  offer("isFolder", [=](Text name) { return status(name).is_folder(); });
  offer("getFileSize", [=](Text name) { return status(name).is_file() ? status(name).size : 0; });
  offer("getShortFilename", [=](Text name) { return if_exists(name, local_path(name).filename()); });
  offer("getFileExtension", [=](Text name) { return if_exists(name, extension_of(local_path(name))); });
  offer("getParentFoldername", [=](Text name) { return if_exists(name, local_path(name).parent_path()); });
  offer("getLastModifiedTime", [=](Text name, const Handle& mask) {
    return if_exists(name, js::print_date(status(name).modified, {mask.is_missing() ? "yyyy-MM-dd" : mask.text()}));
  });
  offer("loadFileContent", [&](Text name, const std::optional<std::string>& encoding) {
    return read_text(context.files(), name, encoding.value_or(""));
  });
  offer("LoadScriptFile", [&](const Call& call) {
    for (int i = 0; i < call.count; ++i)
      js.run(js::Script(read_text(context.files(), call[i].text(), "")), call[i].text());
    return Handle();
  });
  offer("appendToFile", [&](Text name, Text text) { context.files().append(local_path(name)).write(text); });
  offer("touch", [&](Text name) { context.files().append(local_path(name)).set_modified(now_millis()); });
  offer("createFolder", [&](Text name) { context.files().create_folder(local_path(name)); });
  offer("deleteFile", [&context, status](Text name) {
    if (status(name).is_file()) context.files().remove(local_path(name));
  });
  offer("copyFile",
        [&](Text from, Text to, const Handle& overwrite) { transfer(context.files(), from, to, overwrite, false); });
  offer("moveFile",
        [&](Text from, Text to, const Handle& overwrite) { transfer(context.files(), from, to, overwrite, true); });
}

/// As in Java, the command is split at white space and means nothing to a shell. Its output comes without line ends.
std::string output_of(std::string_view command) {
  std::string quoted = "exec";
  for (const std::string_view word : js::regex_for("\\s+").split(ascii::trimmed(command)))
    quoted += fmt::format(" '{}'", ascii::replaced(word, "'", "'\\''"));
  quoted += " </dev/null";
  const auto close = [](std::FILE* pipe) { return pclose(pipe); };
  // NOLINTNEXTLINE(cert-env33-c,bugprone-command-processor): every word is quoted
  std::unique_ptr<std::FILE, decltype(close)> pipe(popen(quoted.c_str(), "re"), close);
  if (!pipe) throw system_failure("starting a program");
  std::string output;
  for (int c = 0; (c = std::fgetc(pipe.get())) != EOF;) {
    if (c != '\r' && c != '\n') output += static_cast<char>(c);
  }
  constexpr int kNotExecutable = 126, kNotFound = 127;
  const int status = WEXITSTATUS(close(pipe.release()));
  if (status == kNotExecutable || status == kNotFound)
    throw Error("execProcess() cannot run {}", shown(command.substr(0, command.find(' '))));
  return readable_text_from_binary(output, "");
}

/// An array of rows. A refusal leaves the transaction usable, since the script may catch it.
Handle query(js::Interpreter& js, db::Database& database, Text sql) {
  Batch found;
  if (const auto refusal = database.attempt([&] { found = database.query(sql).rest(); })) throw Error(*refusal);
  Handle rows = js.make_array();
  for (std::size_t row = 0; row < found.rows(); ++row) rows.set_at(row, js.java().make_row(found, row));
  return rows;
}

constexpr std::array kLacking{"sendMail", "resolveIP"};

std::string lacking(std::string_view function) {
  return fmt::format("the script calls {}(), which is not supported. Do that in a Shell job entry", function);
}

bool names_any(const js::Script& script, std::initializer_list<std::string_view> names) {
  return std::ranges::any_of(names, [&](std::string_view name) { return script.names(name); });
}

}  // namespace

void offer_outside_functions(js::Interpreter& js, StepContext& context) {
  offer_variables(js, context);
  offer_logging(js, context.log());
  offer_files(js, context);
  const auto offer = js::offering(js);
  offer("fireToDB", [&](Text connection, Text sql) { return query(js, context.database(connection), sql); });
  offer("execProcess", [&context](Text command) {
    if (context.run().scope.dry_run) throw js::Uncatchable("a dry run cannot undo execProcess()");
    context.may_block();
    return output_of(command);
  });
  for (const char* name : kLacking)
    js.offer(name, [name](const Call&) -> Handle { throw js::Uncatchable(lacking(name)); });
}

Handle make_step_space(js::Interpreter& js, StepContext& context) {
  std::vector<js::VariableSpace> chain{{context.name(), &context.variables(), context.log()}};
  for (Scope* scope = &context.run().scope; scope->kind != Scope::Kind::Process; scope = scope->parent)
    chain.push_back({scope->document->name, &scope->variables, scope->log, scope->kind == Scope::Kind::Job});
  return js::make_variable_space(js, chain);
}

void check_outside_functions(const js::Script& script) {
  for (const char* name : kLacking) {
    if (script.names(name) && !script.code().contains(fmt::format("function {}", name))) throw Error(lacking(name));
  }
}

Effect effect_of(const js::Script& script) {
  if (script.names("execProcess")) return Effect::Irreversible;
  const bool writes =
      names_any(script, {"appendToFile", "touch", "createFolder", "deleteFile", "copyFile", "moveFile", "fireToDB"});
  return writes ? Effect::Undoable : Effect::None;
}

}  // namespace samovar
