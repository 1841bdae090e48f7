#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "db/script.h"
#include "steps/database/database_step.h"

namespace samovar {

/// A step that runs the user's SQL, and adds fields that count the rows it touched.
class ScriptStep : public DatabaseStep {
 public:
  Effect effect() const override { return Effect::Undoable; }
  Schema fields(const InputFields& in) override { return with_counts(in.main()); }

 protected:
  using Runner = std::function<std::vector<db::ScriptCounts>(Rejects*)>;

  /// `injection_keys` are for the updated, inserted, deleted and read counts.
  void declare_counts(Declaration& o, const std::array<std::string_view, 4>& injection_keys);
  Batch with_counts(const Batch& rows, std::span<const db::ScriptCounts> counts) const;
  /// Calls `run`, which runs a script for each of `rows`, and passes the rows on or rejects them under `code`.
  void run_for(Hops& hops, const Batch& rows, std::string_view code, const Runner& run) const;

 private:
  Schema with_counts(const Schema& in) const;

  std::array<std::string, 4> count_fields_;
};

}  // namespace samovar
