#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <typeinfo>

#include "base/log.h"
#include "model/variables.h"

namespace samovar {

class FileStage;
class Node;
class Step;
class TransformationRun;
namespace db {
class Database;
}

/// The counts that only a step knows. The engine counts the rows on hops and the rejected ones.
struct Counters {
  std::atomic<std::uint64_t> input, output;  ///< Rows from and to files and tables.
  std::atomic<std::uint64_t> updated, deleted;
};

/// What the run offers one copy of a step. Any thread may use it.
class StepContext {
 public:
  explicit StepContext(Node& node) : node_(node) {}

  const std::string& name() const;
  int copy() const;
  int copies() const;
  /// The transformation's variables as the step started, with Internal.Step.*.
  Variables& variables();
  const Log& log() const;

  Counters& counters();
  /// Adds to a count that the closing summary shows, such as "versioned". `label` must be a literal.
  void tally(std::string_view label, std::uint64_t rows);

  /// The named connection, within the run's transaction. It connects on first use.
  db::Database& database(std::string_view connection);
  /// All file access goes through it, so that writes appear at commit and later steps see them.
  FileStage& files();
  /// Adds a file to the run's result.
  void add_result_file(std::string path, std::string comment = {});

  /// The one T that the steps and copies of this run share under `key`. T does its own locking.
  template <class T>
  T& shared(std::string_view key) {
    return *static_cast<T*>(find_shared(typeid(T), key, [] { return std::shared_ptr<void>(std::make_shared<T>()); }));
  }

  /// Says that the step waits on something besides its hops, so the pool should not count it as busy.
  /// database() and sleep() imply it.
  void may_block();
  /// False if the run stopped first.
  bool sleep(std::chrono::milliseconds duration);
  /// Whether the run has failed or been interrupted. A long loop that never awaits should leave when it is.
  bool stopping() const;
  /// Ends the run without error: steps without input stop, the rows under way are finished, and it commits.
  void stop_safely();

  /// Whether anything can see that outgoing field's values. If not, the step may leave it NULL.
  bool is_used(std::string_view field) const;
  /// The following step, if it alone gets this step's rows and gets no others on that input; else null. In start(),
  /// two steps can use it to agree on a quicker way to the same result. Earlier steps start first.
  Step* only_reader() const;

  /// For steps about the run itself: its result, scope, children and progress.
  TransformationRun& run();

 private:
  void* find_shared(const std::type_info& type, std::string_view key,
                    const std::function<std::shared_ptr<void>()>& make);

  Node& node_;
};

}  // namespace samovar
