#include "steps/database/database_step.h"

#include "value/convert.h"

namespace samovar {

Option& DatabaseStep::declare_connection(Declaration& o) {
  return o("connection", connection_, "Connection", "The database to use.").names(Role::Connection);
}

db::Database& DatabaseStep::database() {
  if (database_ == nullptr) database_ = &context().database(connection_);
  return *database_;
}

void DatabaseStep::reject(Hops& hops, const Batch& in, Rejects& rejects, std::string_view code) {
  if (rejects.empty()) return;
  for (auto& [row, error] : rejects) error.with_code(code);
  hops.reject(in, rejects);
}

Batch DatabaseStep::without_rejected(Hops& hops, const Batch& in, const Batch& out, Rejects& rejects,
                                     std::string_view code) {
  reject(hops, in, rejects, code);
  return rejects.empty() ? out : out.take(rejects.others(out.rows()));
}

Batch DatabaseStep::columns_of(const Batch& rows, std::span<const std::size_t> indexes) {
  Batch columns = rows.select(rows.schema().select(indexes), indexes);
  columns.set_rows_before(rows.position(0) - 1);
  return columns;
}

Column DatabaseStep::texts_of(const Batch& rows, std::string_view field) {
  const std::size_t index = rows.schema().index_of(field);
  return Printer(rows.schema()[index]).print(rows.column(index));
}

}  // namespace samovar
