#pragma once

#include <map>
#include <memory>
#include <string>

#include "steps/database/database_step.h"

namespace samovar {

/// A step that adds a Boolean about the database's catalogue.
class ExistenceStep : public DatabaseStep {
 public:
  void start() override {
    if (result_.empty()) throw Error("The step has no result field.");
    database();
  }
  Schema fields(const InputFields& in) override { return with_result(in.main()); }
  Task<> run(Hops& hops) override {
    while (const auto batch = co_await hops.input().next()) {
      tables_.clear();
      hops.put(batch->plus(with_result(batch->schema()), answers(*batch)));
    }
  }

 protected:
  virtual Column answers(const Batch& rows) = 0;

  void declare_common(Declaration& o) {
    declare_connection(o);
    o("schemaname", schema_, "Schema name", "The tables' schema.").variables();
    o("resultfieldname", result_, "Result fieldname", "The Boolean field to add.").names(Role::NewField).variables();
  }

  const db::Table* find_table(std::string_view name) {
    const auto [known, is_new] = tables_.try_emplace(std::string(name));
    if (is_new) known->second = database().find_table(database().table_name(schema_, name));
    return known->second.get();
  }

 private:
  Schema with_result(const Schema& in) const {
    return in.plus({.name = result_, .type = Type::Boolean, .origin = context().name()});
  }

  std::string schema_, result_;
  std::map<std::string, std::shared_ptr<const db::Table>> tables_;  ///< Those that the batch has named, found or not.
};

}  // namespace samovar
