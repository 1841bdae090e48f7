#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/log.h"
#include "engine/result.h"
#include "engine/step.h"
#include "model/option.h"
#include "model/variables.h"

namespace samovar {

class EntryRun;
class JobRun;
struct Scope;

/// What a job offers one entry while it runs.
class EntryContext {
 public:
  explicit EntryContext(EntryRun& run) : run_(run) {}

  const std::string& name() const;
  /// A copy of the job's variables as the entry started. To set one for later entries, use scope().
  Variables& variables();
  const Log& log() const;
  /// The job's scope: its own variables, arguments and parents.
  Scope& scope();
  JobRun& job();
  /// How many entries ran before this one on its path from Start: Kettle's `nr`.
  std::int64_t number() const;

  /// The named connection, within the entry's unit of work. It connects on first use.
  db::Database& database(std::string_view connection);
  /// All file access goes through it. Writes, moves and deletes appear when the entry returns.
  FileStage& files();
  /// Adds a file, given by absolute path or URL, to `result` with this entry as its origin.
  void add_result_file(Result& result, std::string path, std::string kind = "GENERAL") const;

  /// False if the job stopped first.
  bool sleep(std::chrono::milliseconds duration);
  /// Whether the job has been aborted or interrupted. A long loop should leave when it is.
  bool stopping() const;

  /// For entries that run other jobs or transformations.
  EntryRun& run() { return run_; }

 private:
  EntryRun& run_;
};

/// One execution of a job entry. The engine makes a new one each time, calls declare(), fills the declared members
/// with the variables of that moment, and calls check() and run().
class Entry {
 public:
  virtual ~Entry() = default;

  /// Declares the options. It has no context, and must not depend on the members' values.
  virtual void declare(Declaration&) {}
  /// Refuses a combination of options that Samovar lacks. It has no context. It is also called before the job starts,
  /// when variables may be unset, and a failure then stops the whole job: leave to run() what Kettle finds only when
  /// the entry runs, such as an empty file name.
  virtual void check() {}
  virtual Effect effect() const { return Effect::None; }

  /// Changes the previous entry's result into this one's, as Kettle's execute() does. `result.success` picks the hops
  /// to follow, and comes in as the previous entry left it; `result.errors` comes in as 0, unless the type keeps them.
  /// Returning commits what the entry wrote, whatever the result. Throwing an Error rolls it back, logs the message
  /// with file and entry, and leaves the result false with one error.
  virtual void run(Result& result) = 0;

 protected:
  EntryContext& context() const { return *context_; }

 private:
  friend class EntryRun;
  EntryContext* context_ = nullptr;
};

/// A kind of job entry, as files name it and the reference shows it.
struct EntryType {
  std::string_view id;    ///< The <type> in Kettle's files.
  std::string_view name;  ///< As Spoon shows it.
  std::string_view category;
  std::string_view help;
  bool evaluates = true;      ///< False if only unconditional hops lead on from it.
  bool keeps_errors = false;  ///< It sees the previous entry's error count, which is otherwise reset.
  bool aborts = false;        ///< It always ends its job in failure.
  std::unique_ptr<Entry> (*make)() = nullptr;
};

const std::vector<EntryType>& entry_types();
const EntryType* find_entry_type(std::string_view id);
void add_entry_type(const EntryType& type);

/// An entry's file ends with `const RegisterEntry<Success> kType({.id = "SUCCESS", ...});`.
template <class E>
struct RegisterEntry {
  explicit RegisterEntry(EntryType type) {
    type.make = []() -> std::unique_ptr<Entry> { return std::make_unique<E>(); };
    add_entry_type(type);
  }
};

}  // namespace samovar
