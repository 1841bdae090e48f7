#include <mutex>

#include "db/database.h"
#include "db/ddl.h"
#include "engine/step.h"
#include "value/default_mask.h"

namespace samovar {
namespace {

struct Range {
  std::int64_t start = 1, increment = 1, limit = 999'999'999;
  bool operator==(const Range&) const = default;
};

/// Shared by all steps and copies of a run that name it.
class Counter {
 public:
  /// False if another step has given it a different range.
  bool use(const Range& range) {
    const std::scoped_lock lock(mutex_);
    if (!range_) {
      range_ = range;
      next_ = range.start;
    }
    return range_ == range;
  }

  Column take(const Range& range, std::size_t count) {
    const std::scoped_lock lock(mutex_);
    // A limit on the wrong side of the start is no limit.
    const bool rises = range.increment > 0 && range.limit > range.start;
    const bool falls = range.increment < 0 && range.limit < range.start;
    ColumnBuilder values(Type::Integer, count);
    for (std::size_t i = 0; i < count; ++i) {
      if (overflowed_)
        throw Error(
            "the counter has passed the range of an Integer, where Kettle would change its sign; set a maximum value");
      values.add_integer(next_);
      overflowed_ = __builtin_add_overflow(next_, range.increment, &next_);
      if ((rises && (overflowed_ || next_ > range.limit)) || (falls && (overflowed_ || next_ < range.limit))) {
        next_ = range.start;
        overflowed_ = false;
      }
    }
    return values.finish();
  }

 private:
  std::mutex mutex_;
  std::optional<Range> range_;
  std::int64_t next_ = 0;
  bool overflowed_ = false;
};

class AddSequence : public Step {
  void declare(Declaration& o) override {
    o("valuename", name_, "Name of value", "The new Integer field.").names(Role::NewField);
    o("use_database", use_database_, "Use a database", "Takes the values from a sequence in a database.");
    o("connection", connection_, "Connection", "The database that has the sequence.");
    o("schema", schema_, "Schema", "The sequence's schema.").variables();
    o("seqname", sequence_, "Sequence", "The sequence's name.").variables();
    o("use_counter", use_counter_, "Use a counter", "Counts within the run.");
    o("counter_name", counter_name_, "Counter name",
      "Steps that give the same name share a counter. By default it is the field's.");
    o("start_at", range_.start, "Start at", "The first value.");
    o("increment_by", range_.increment, "Increment by", "The step between values.");
    o("max_value", range_.limit, "Maximum value", "Past this value the counter starts again.");
  }

  FieldUse needs(const FieldUse& following) const override { return following; }
  Schema fields(const InputFields& in) override { return in.main().plus(added()); }

  Field added() const {
    Field field = new_field(name_, Type::Integer);
    field.origin = context().name();
    return field;
  }

  std::vector<Ddl> missing_ddl(const InputFields&) override {
    std::vector<Ddl> statements;
    if (!use_database_) return statements;
    db::Database& database = context().database(connection_);
    const std::string sequence = database.table_name(schema_, sequence_);
    for (std::string& statement : db::missing_sequence_ddl(database, sequence, range_.start, range_.increment))
      statements.push_back({connection_, std::move(statement)});
    return statements;
  }

  void start() override {
    if (use_database_) {
      database_ = &context().database(connection_);
      return;
    }
    if (!use_counter_) throw Error("turn on either 'Use a database' or 'Use a counter'");
    const std::string& name = counter_name_.empty() ? name_ : counter_name_;
    counter_ = &context().shared<Counter>(name);
    if (!counter_->use(range_)) {
      throw Error(
          "another step uses the counter {} with a different start, increment or maximum; give this one its own "
          "'Counter name'",
          shown(name));
    }
  }

  Task<> run(Hops& hops) override {
    std::optional<Schema> out;
    while (const auto batch = co_await hops.input().next()) {
      if (!out) out = batch->schema().plus(added());
      hops.put(batch->plus(*out, next_values(batch->rows())));
    }
  }

  Column next_values(std::size_t count) {
    if (counter_ != nullptr) return counter_->take(range_, count);
    return database_->next_values(database_->table_name(schema_, sequence_), count);
  }

  std::string name_, connection_, schema_, sequence_, counter_name_;
  bool use_database_ = false, use_counter_ = false;
  Range range_;
  Counter* counter_ = nullptr;
  db::Database* database_ = nullptr;
};

const RegisterStep<AddSequence> kType({
    .id = "Sequence",
    .name = "Add sequence",
    .category = "Transform",
    .help = "Numbers the rows, from a counter or a database sequence.",
});

}  // namespace
}  // namespace samovar
