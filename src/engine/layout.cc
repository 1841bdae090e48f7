#include "engine/layout.h"

#include <algorithm>
#include <ranges>

#include <fmt/ranges.h>

namespace samovar {
namespace {

std::string describe(const Schema& schema) {
  const auto spell = [](const Field& field) { return fmt::format("{} {}", field.name, name_of(field.type)); };
  return fmt::format("({})", fmt::join(schema | std::views::transform(spell), ", "));
}

Error unlike_rows(const Schema& seen, const Schema& expected) {
  return Error("its hops bring unlike rows: first {}, then {}. Give them one layout with Select values",
               describe(expected), describe(seen));
}

bool same_field_name(const Field& a, const Field& b) { return same_name(a.name, b.name); }

}  // namespace

Batch conform(const Batch& batch, const Schema& schema) {
  const Schema& own = batch.schema();
  const bool in_order = std::ranges::all_of(std::views::zip_transform(same_field_name, own, schema), std::identity());
  const bool by_name =
      !in_order && std::ranges::all_of(schema, [&](const Field& field) { return own.find(field.name).has_value(); });
  std::vector<Column> columns;
  for (std::size_t i = 0; i < schema.size(); ++i) {
    const std::size_t source = by_name ? own.index_of(schema[i].name) : i;
    if (source < own.size() && own[source].type == schema[i].type) {
      columns.push_back(batch.columns()[source]);
      continue;
    }
    for (std::size_t row = 0; source < own.size() && row < batch.rows(); ++row) {
      if (!batch.column(source).is_null(row))
        throw unlike_rows(own, schema).at_row(batch.position(row)).in_field(schema[i].name);
    }
    columns.push_back(Column::nulls(schema[i].type, batch.rows()));
  }
  Batch result(schema, std::move(columns), batch.rows());
  result.set_rows_before(batch.position(0) - 1);
  return result;
}

void require_same_layout(const Schema& seen, const Schema& expected) {
  const auto alike = [](const Field& a, const Field& b) { return a.type == b.type && same_field_name(a, b); };
  if (!std::ranges::equal(seen, expected, alike)) throw unlike_rows(seen, expected);
}

}  // namespace samovar
