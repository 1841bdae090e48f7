#pragma once

#include <functional>
#include <memory>

namespace samovar {

class FileStage;
struct Scope;
namespace db {
class Transaction;
}

/// Writes to databases and files that happen together or not at all. Any thread may use it.
class UnitOfWork {
 public:
  /// Takes the log, the stop signal, SAMOVAR_COMMIT and whether it is a dry run from `scope`.
  explicit UnitOfWork(const Scope& scope);
  /// Rolls back unless it has committed.
  ~UnitOfWork();

  FileStage& files();
  db::Transaction& databases();

  /// In a dry run it logs what would change, and rolls back.
  void commit();
  void rollback();
  /// For what explains a failure, and so must be written again once the rest is undone.
  void after_rollback(std::function<void()> write_again);

  /// A part of the work that can fail alone. It is undone on destruction unless it has been kept.
  class Part {
   public:
    explicit Part(UnitOfWork& whole);
    ~Part();
    void keep();

   private:
    struct State;
    std::unique_ptr<State> state_;
  };

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace samovar
