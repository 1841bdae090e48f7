#include "engine/step.h"
#include "steps/constant_value.h"
#include "value/calendar.h"

namespace samovar {
namespace {

class GenerateRows : public Step {
  void declare(Declaration& o) override {
    o("limit", limit_, "Limit", "The number of rows.");
    o("never_ending", never_ending_, "Never stop", "Gives a row at each interval until the run is stopped.");
    o("interval_in_ms", interval_, "Interval", "Milliseconds between the rows of a step that never stops.");
    o("row_time_field", time_field_, "Current row time field", "If it never stops, a Date for when the row was made.")
        .names(Role::NewField);
    o("last_time_field", previous_time_field_, "Previous row time field", "The same for the row before.")
        .names(Role::NewField);
    o.list("fields/field", listed_, "Fields", "The fields, which are the same in every row.");
  }

  Schema fields(const InputFields&) override { return schema(); }

  Schema schema() const {
    std::vector<Field> fields;
    for (const std::string& name : {time_field_, previous_time_field_}) {
      if (never_ending_ && !name.empty()) fields.push_back({.name = name, .type = Type::Date});
    }
    for (const ConstantField& constant : listed_) {
      if (!constant.field.name.empty()) fields.push_back(constant.field);
    }
    for (Field& field : fields) {
      if (field.type == Type::None) field.type = Type::String;
      field.origin = context().name();
    }
    return Schema().plus(fields);
  }

  void start() override {
    if (limit_ < 0 && !never_ending_) throw Error("the option 'Limit' must be a number of rows, 0 or more");
    for (auto [field, text, empty_string] : listed_) {
      if (field.name.empty()) continue;
      if (field.type == Type::None) field.type = Type::String;
      constants_.add(field, empty_string   ? empty_value(field.type)
                            : text.empty() ? Value()
                                           : value_from_text(field, text));
    }
  }

  Task<> run(Hops& hops) override {
    // A hop into this step only makes it wait for the first row.
    if (hops.input().connected()) co_await hops.input().next_of_any_layout();
    const Schema out = schema();
    if (!never_ending_) {
      const auto total = static_cast<std::size_t>(limit_), most = std::min(total, batch_rows());
      const Batch batch(out, constants_.columns(most), most);
      for (std::size_t left = total; left > 0; left -= std::min(left, most))
        co_await hops.send(batch.slice(0, std::min(left, most)));
      co_return;
    }
    Value previous;
    do {
      const Value now = Value::date(now_millis());
      std::vector<Column> times;
      if (!time_field_.empty()) times.push_back(Column::repeat(Type::Date, now, 1));
      if (!previous_time_field_.empty()) times.push_back(Column::repeat(Type::Date, previous, 1));
      std::ranges::copy(constants_.columns(1), std::back_inserter(times));
      previous = now;
      co_await hops.send(Batch(out, std::move(times), 1));
    } while (context().sleep(std::chrono::milliseconds(interval_)));
  }

  std::int64_t limit_ = -1, interval_ = 0;
  bool never_ending_ = false;
  std::string time_field_, previous_time_field_;
  std::vector<ConstantField> listed_;
  Constants constants_;
};

const RegisterStep<GenerateRows> kType({
    .id = "RowGenerator",
    .name = "Generate rows",
    .category = "Input",
    .help = "Gives a number of equal rows.",
});

}  // namespace
}  // namespace samovar
