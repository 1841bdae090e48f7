#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/field_use.h"
#include "engine/hops.h"
#include "engine/step_context.h"
#include "engine/task.h"
#include "model/option.h"

namespace samovar {

/// What a step does beyond passing rows on.
enum class Effect : std::uint8_t {
  None,
  Undoable,      ///< It writes through the run's transaction or file stage.
  Irreversible,  ///< A dry run or preview refuses it.
};

/// A statement that makes a target table fit the rows.
struct Ddl {
  std::string connection, statement;
};

/// One copy of a step in one run. The engine calls declare(), fills the declared members, and calls check() on all
/// steps, then start() on all, then run(). A failure is an Error, to which the engine adds file and step.
class Step {
 public:
  virtual ~Step() = default;

  /// Declares the options. It has no context, and must not depend on the members' values.
  virtual void declare(Declaration&) {}
  /// Refuses a combination of options that Samovar lacks or that makes no sense. It touches nothing outside.
  virtual void check() {}
  virtual Effect effect() const { return Effect::None; }

  /// The fields that go out, without running. It is called on a copy of the step that is never started.
  virtual Schema fields(const InputFields& in) { return in.main(); }
  /// What `samovar sql` prints. It is called like fields().
  virtual std::vector<Ddl> missing_ddl(const InputFields&) { return {}; }

  /// The incoming fields that it needs, given those that the following steps need of it. Saying so lets earlier
  /// steps leave the others NULL. A field that it renames, or whose unreadable cell must fail the run, is needed.
  virtual FieldUse needs(const FieldUse& /*following*/) const { return FieldUse::all(); }

  /// What Kettle does in init(), before any row moves. A failure here is pan's exit code 3.
  virtual void start() {}
  /// Reads and puts rows. When it returns its outputs end, and any input that it left unread is dropped.
  virtual Task<> run(Hops& hops) = 0;

 protected:
  StepContext& context() const { return *context_; }

 private:
  friend class Node;
  StepContext* context_ = nullptr;
};

/// A kind of step, as files name it and the reference shows it.
struct StepType {
  std::string_view id;    ///< The <type> in Kettle's files.
  std::string_view name;  ///< As Spoon shows it.
  std::string_view category;
  std::string_view help;
  std::string_view former_id;
  std::unique_ptr<Step> (*make)() = nullptr;
};

const std::vector<StepType>& step_types();
const StepType* find_step_type(std::string_view id);
void add_step_type(const StepType& type);

/// A step's file ends with `const RegisterStep<SortRows> kType({.id = "SortRows", ...});`.
template <class S>
struct RegisterStep {
  explicit RegisterStep(StepType type) {
    type.make = []() -> std::unique_ptr<Step> { return std::make_unique<S>(); };
    add_step_type(type);
  }
};

}  // namespace samovar
