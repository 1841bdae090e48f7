#include "steps/script/script_run.h"

#include "base/ascii.h"
#include "engine/transformation_run.h"
#include "expr/javascript/functions.h"
#include "expr/javascript/native.h"
#include "expr/javascript/row_meta.h"
#include "expr/javascript/shortcuts.h"
#include "steps/script/outside_functions.h"

namespace samovar {
namespace {

using js::Call;
using js::Handle;
using Form = js::JavaValues::Form;

enum Status : std::int8_t { kContinue = 0, kSkip = 1, kAbort = -1, kError = -2 };

std::string title_of(const ScriptTab& tab) { return fmt::format("script {}", shown(tab.name)); }

}  // namespace

ScriptRun::ScriptRun(const RowProgram& program, Schema in, Schema out, std::vector<std::size_t> targets,
                     StepContext& context, Hops& hops)
    : program_(program),
      in_(std::move(in)),
      context_(context),
      hops_(hops),
      js_(context.variables(), [&context] { return context.stopping(); }),
      out_(std::move(out), std::move(targets), js_.java(), hops),
      handles_errors_(hops.handles_errors()) {
  js::offer_text_functions(js_);
  js::offer_number_functions(js_);
  js::offer_number_shortcuts(js_);
  js::offer_date_functions(js_, context.variables().get("KETTLE_DATEDIFF_DST_AWARE", "N") == "N");
  offer_outside_functions(js_, context);
  offer_row_functions();
  for (const ScriptTab& tab : program.tabs) js_.provide_for(tab.script);
  transform_ = js_.compile(program.transform->script.code(), title_of(*program.transform));
  loop_ = start_loop();
}

void ScriptRun::offer_row_functions() {
  for (const auto& [name, status] : {std::pair{"CONTINUE_TRANSFORMATION", kContinue},
                                     {"SKIP_TRANSFORMATION", kSkip},
                                     {"ABORT_TRANSFORMATION", kAbort},
                                     {"ERROR_TRANSFORMATION", kError}})
    js_.offer_value(name, [this, status] { return js_.make(static_cast<int>(status)); });
  for (const ScriptTab& tab : program_.tabs)
    js_.offer_value(tab.name, [this, &tab] { return js_.make(tab.script.code()); });
  js_.offer_value("_step_", [this] { return make_step(); });
  js_.offer_value("rowMeta", [this] { return meta(in_meta_, in_); });
  const auto offer = js::offering(js_);
  offer("getInputRowMeta", [this] { return meta(in_meta_, in_); });
  offer("getOutputRowMeta", [this] { return meta(out_meta_, out_.schema()); });
  offer("getProcessCount", [this](js::Text kind) { return kind.size() == 1 ? count(ascii::lower(kind[0])) : 0; });
  offer("putRow", [this](const Handle& row) { out_.put_new(row); });
  offer("createRowCopy", [this](int size) {
    Handle copy = row_array().invoke("slice");
    copy.set("length", js_.make(std::max<std::int64_t>(size, std::ssize(in_))));
    return copy.invoke("fill", {Handle::null(), js_.make(in_.size())});
  });
  offer("LoadScriptFromTab", [this](const Call& call) {
    for (int i = 0; i < call.count; ++i) {
      const auto tab = std::ranges::find(program_.tabs, call[i].text(), &ScriptTab::name);
      if (tab == program_.tabs.end()) throw Error("the step has no script named {}", shown(call[i].text()));
      js_.run(tab->script, title_of(*tab));
    }
    return Handle();
  });
}

Handle ScriptRun::make_step() {
  const Handle methods = js_.make_object();
  const auto define = js::defining(js_, methods);
  define("getCopy", [this] { return context_.copy(); });
  define("getLinesRead", [this] { return count('r'); });
  define("getLinesWritten", [this] { return count('w'); });
  define("getLinesRejected", [this] { return count('e'); });
  define("getInputRowMeta", [this] { return meta(in_meta_, in_); });
  define("getOutputRowMeta", [this] { return meta(out_meta_, out_.schema()); });
  define("putRow", [this](const Handle&, const Handle& row) { out_.put_new(row); });
  define("stopAll", [this] { leave(kAbort); });
  define("setErrors", [this](int errors) { leave(errors > 0 ? kError : kSkip); });
  return js_.module("variable_space").invoke("asStep", {make_step_space(js_, context_), methods});
}

Handle& ScriptRun::meta(Handle& kept, const Schema& schema) {
  if (kept.is_undefined()) kept = js::make_row_meta(js_, schema);
  return kept;
}

Handle ScriptRun::compile_loop() {
  if (program_.is_closed()) {
    std::vector<std::string> inherited;
    for (const std::string& name : program_.transform->script.variables()) {
      if (js::is_identifier(name) && !js_.global()[name.c_str()].is_undefined()) inherited.push_back(name);
    }
    for (const auto [index, use] : std::views::enumerate(program_.transform->script.patterns()))
      js_.global().set(inherited.emplace_back(fmt::format("$pattern{}", index)).c_str(), js::make_pattern(js_, use));
    try {
      return js_.compile(row_loop(program_, in_, true, inherited), title_of(*program_.transform));
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a function and a var may share a name only in global code
    }
  }
  return js_.compile(row_loop(program_, in_, false, {}), "");
}

Handle ScriptRun::start_loop() {
  const auto function = [this](auto body) {
    return js_.make_function("", [body](const Call& call) {
      if constexpr (std::is_void_v<decltype(body(call))>) {
        body(call);
        return Handle();
      } else {
        return body(call);
      }
    });
  };
  const auto run = [this](const Call& call) {
    if (!call[0].truthy()) return void(js_.run(transform_));
    try {
      if (program_.start != nullptr) js_.run(program_.start->script, title_of(*program_.start));
    } catch (const Error& error) {
      throw js::Uncatchable(error.message());
    }
  };
  values_of_variables_ = js_.make_array();
  if (!program_.compatible) variables_ = field_variables(program_, in_);
  if (program_.compatible) {
    read_value_ = function([this](const Call& call) {
      const auto field = static_cast<std::size_t>(call[0].number());
      return value_of(field, in_[field].type == Type::BigNumber ? Form::Java : Form::Primitive);
    });
    change_value_ =
        function([this](const Call& call) { out_.change(row_, static_cast<std::size_t>(call[0].number()), call[1]); });
  }
  return js_.run(compile_loop())({
      function([this](const Call&) { return js_.make(next_row()); }),
      values_of_variables_,
      function([this](const Call&) { return row_variable(); }),
      function(run),
      function([this](const Call& call) { put(call); }),
      function([this](const Call& call) { leave(static_cast<int>(call[0].number())); }),
      function([this](const Call& call) { rejects_.add(row_, js_.error_from(call[0]).with_code("SCR-001")); }),
  });
}

bool ScriptRun::process(const Batch& batch) {
  js_.enter();
  batch_ = batch;
  next_ = 0;
  out_.begin(batch);
  try {
    loop_.invoke("next");
  } catch (Error& error) {
    error.at_row(batch.position(row_));
    throw;
  }
  rows_rejected_ += rejects_.size();
  hops_.reject(batch, std::exchange(rejects_, {}));
  out_.flush();
  return !aborted_;
}

void ScriptRun::finish() {
  if (program_.end == nullptr) return;
  js_.enter();
  js_.run(program_.end->script, title_of(*program_.end));
  out_.flush();
}

bool ScriptRun::next_row() {
  while (next_ < batch_.rows() && !aborted_ && (handles_errors_ || rejects_.empty())) {
    row_ = next_++;
    ++rows_read_;
    row_as_read_.clear();
    try {
      for (std::size_t i = 0; i < variables_.size(); ++i)
        values_of_variables_.set_at(i, value_of(variables_[i].field, variables_[i].form));
      return true;
    } catch (const js::Uncatchable&) {
      throw;
    } catch (Error& unreadable) {
      rejects_.add(row_, unreadable.with_code("SCR-001"));
    }
  }
  return false;
}

Handle ScriptRun::value_of(std::size_t field, Form form) {
  const Column& column = batch_.columns().at(field);
  if (column.is_unreadable(row_)) throw Error(std::string(column.notes()->text(row_))).in_field(in_[field].name);
  return js_.java().make(column, row_, form);
}

const Handle& ScriptRun::row_array() {
  if (row_as_read_.size() == in_.size() && !row_array_.is_undefined()) return row_array_;
  row_as_read_.clear();
  row_array_ = js_.make_array();
  for (std::size_t field = 0; field < in_.size(); ++field)
    row_array_.set_at(field, row_as_read_.emplace_back(value_of(field, Form::Java)));
  return row_array_;
}

Handle ScriptRun::row_variable() {
  if (!program_.compatible) return row_array();
  return compatible_row_ = js_.module("compatibility")["Row"]({meta(in_meta_, in_), read_value_});
}

void ScriptRun::put(const Call& results) {
  for (std::size_t field = 0; field < row_as_read_.size(); ++field) {
    const Handle now = row_array_.at(field);
    if (JS_SameValue(js_.context(), now.get(), row_as_read_[field].get()) == 0) out_.change(row_, field, now);
  }
  if (program_.compatible) compatible_row_.invoke("$store", {change_value_});
  out_.put(row_, results);
}

void ScriptRun::leave(int status) {
  if (status == kError) throw js::Uncatchable("the script ended the transformation with an error");
  if (status != kAbort) return;
  aborted_ = true;
  context_.stop_safely();
}

std::uint64_t ScriptRun::count(char kind) const {
  if (kind == 'r') return rows_read_;
  if (kind == 'w') return out_.rows_put();
  return kind == 'e' ? rows_rejected_ + rejects_.size() : 0;
}

}  // namespace samovar
