#include <algorithm>
#include <functional>
#include <map>
#include <utility>

#include "steps/keyed/row_writer.h"
#include "value/compare.h"
#include "value/convert.h"

namespace samovar::keyed {
namespace {

/// A field as text. An empty value is an Error that says it should hold `what`.
Column required_texts(const Batch& in, std::size_t field, std::string_view what) {
  Column texts = Printer(in.schema()[field]).print(in.column(field)).without_notes();
  for (Row row = 0; row < in.rows(); ++row) {
    if (!counts_as_null(texts, row)) continue;
    throw Error("it is empty, but should hold {}", what).at_row(in.position(row)).in_field(in.schema()[field].name);
  }
  return texts;
}

/// Hands each run of rows that name the same table to a writer for that table.
class TablePerRow : public RoundWriter {
 public:
  using MakeWriter = std::function<std::unique_ptr<RoundWriter>(std::string_view table)>;

  TablePerRow(std::size_t table_field, bool passes_on_rejects, MakeWriter make_writer)
      : table_field_(table_field), passes_on_rejects_(passes_on_rejects), make_writer_(std::move(make_writer)) {}

 private:
  std::shared_ptr<StoredRows> stored_rows() const override { return nullptr; }

  bool can_write_again() const override {
    return std::ranges::all_of(writers_, [](const auto& entry) { return entry.second->can_write_again(); });
  }

  Batch derive(const Batch& in) const override {
    return batch_of({required_texts(in, table_field_, "a table's name")}, in.rows());
  }

  Written write(const Round& round) override {
    const Column& tables = round.derived().column(0);
    Written all;
    for (Row first = 0, end = 0; first < round.rows(); first = end) {
      while (end < round.rows() && tables.text(end) == tables.text(first)) ++end;
      RoundWriter& writer = writer_for(tables.text(first));
      const Round run = round.slice(first, end - first);
      std::vector<Batch> derived;
      for (const Batch& part : run.parts()) derived.push_back(writer.derive(part));

      Written written = writer.write(Round({run.parts().begin(), run.parts().end()}, Batch::concat(derived)));
      for (auto& [row, error] : written.rejects) all.rejects.add(first + row, std::move(error));
      all.looked_up += written.looked_up;
      all.inserted += written.inserted;
      all.updated += written.updated;
      all.tallies.insert(all.tallies.end(), written.tallies.begin(), written.tallies.end());
    }
    return all;
  }

  Batch output(const Batch& in, const Column&, const Rejects& rejects) const override {
    return passes_on_rejects_ ? in : without_rejects(in, rejects);
  }

  RoundWriter& writer_for(std::string_view table) {
    auto found = writers_.find(table);
    if (found == writers_.end()) found = writers_.emplace(table, make_writer_(table)).first;
    return *found->second;
  }

  std::size_t table_field_;
  bool passes_on_rejects_;
  MakeWriter make_writer_;
  std::map<std::string, std::unique_ptr<RoundWriter>, std::less<>> writers_;
};

class SynchronizeAfterMerge : public RowWriterStep {
 public:
  SynchronizeAfterMerge() : RowWriterStep("SUYNC001") { rules_.looks_up = false; }

 private:
  void declare(Declaration& o) override {
    target_.declare(o, {.connection_key = "CONNECTION_NAME", .schema_key = "SHEMA_NAME"});
    target_.declare_commit_size(o);
    o("tablename_in_field", has_table_field_, "Table in a field", "Each row names its table.")
        .injected_as("TABLE_NAME_IN_FIELD");
    o("tablename_field", table_field_, "Table field", "The field that names the table.")
        .names(Role::Field)
        .injected_as("TABLE_NAME_FIELD");
    KeyCondition::declare_list(o, rules_.key,
                               {.column = "TABLE_FIELD",
                                .field = "STREAM_FIELD1",
                                .second_field = "STREAM_FIELD2",
                                .comparator = "COMPARATOR"});
    ColumnValue::declare_list(o, rules_.values,
                              {.column = "UPDATE_TABLE_FIELD", .field = "STREAM_FIELD", .is_updated = "UPDATE"});
    o("operation_order_field", operation_field_, "Operation field", "It says what to do with each row.")
        .names(Role::Field)
        .injected_as("OPERATION_ORDER_FIELD");
    o("order_insert", insert_, "Insert when", "The operation that inserts.").variables().injected_as("ORDER_INSERT");
    o("order_update", update_, "Update when", "The operation that updates.").variables().injected_as("ORDER_UPDATE");
    o("order_delete", delete_, "Delete when", "The operation that deletes.").variables().injected_as("ORDER_DELETE");
    o("perform_lookup", rules_.looks_up, "Look up first",
      "All but inserts must find a row; unchanged ones are skipped.")
        .injected_as("PERFORM_LOOKUP");
    o("use_batch", is_batched_, "Batch updates", "Without it, a row sent down the error hop is also passed on.")
        .injected_as("USE_BATCH_UPDATE");
  }

  FieldUse own_fields() const override { return rules_.fields().add(operation_field_).add(table_field_); }

  std::vector<Ddl> missing_ddl(const InputFields& in) override {
    return has_table_field_ ? std::vector<Ddl>() : RowWriterStep::missing_ddl(in);
  }

  Action action_for(std::string_view operation) const {
    if (operation == insert_) return Action::Insert;
    if (operation == update_) return Action::Update;
    if (operation == delete_) return Action::Delete;
    return rules_.looks_up ? Action::Check : Action::None;
  }

  std::unique_ptr<RoundWriter> bind(const Schema& in, bool handles_errors) override {
    rules_.passes_on_rejects = !is_batched_;
    rules_.actions = [this, field = in.index_of(operation_field_)](const Batch& rows) {
      const Column operations = required_texts(rows, field, "the row's operation");
      ColumnBuilder actions(Type::Integer, rows.rows());
      for (Row row = 0; row < rows.rows(); ++row)
        actions.add_integer(std::to_underlying(action_for(operations.text(row))));
      return actions.finish();
    };
    if (!has_table_field_) return writer_for(rules_, in, handles_errors);

    const auto make_writer = [this, in, handles_errors](std::string_view table) {
      TargetOptions target = target_;
      target.table = table;
      return make_row_writer(rules_, target.open(context()), context(), in, handles_errors);
    };
    return std::make_unique<TablePerRow>(in.index_of(table_field_), rules_.passes_on_rejects, make_writer);
  }

  bool has_table_field_ = false, is_batched_ = false;
  std::string table_field_, operation_field_, insert_, update_, delete_;
};

const RegisterStep<SynchronizeAfterMerge> kType({
    .id = "SynchronizeAfterMerge",
    .name = "Synchronize after merge",
    .category = "Output",
    .help = "Inserts, updates or deletes as each row's flag says, such as the one that Merge rows adds.",
});

}  // namespace
}  // namespace samovar::keyed
