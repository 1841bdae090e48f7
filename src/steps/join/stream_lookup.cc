#include "base/ascii.h"
#include "engine/map_step.h"
#include "steps/join/lookup_table.h"
#include "value/compatible_printer.h"
#include "value/default_mask.h"
#include "value/java_number.h"

namespace samovar {
namespace {

struct LookupKey {
  std::string own, theirs;

  void declare(Declaration& o) {
    o("name", own, "Field", "A key field of the main rows.").names(Role::Field).injected_as("KEY_STREAM");
    o("field", theirs, "Lookup field", "The field of the lookup step that it must equal.").injected_as("KEY_LOOKUP");
  }
};

std::optional<Value> parse_date(const std::string& text, const Field& field) {
  // The second mask is the only one that Kettle tries.
  for (const char* mask : {field.mask.c_str(), "M/d/yy h:mm a", "yyyy/MM/dd HH:mm:ss.SSS", "yyyy/MM/dd HH:mm:ss",
                           "yyyy-MM-dd HH:mm:ss", "yyyy/MM/dd", "yyyy-MM-dd"}) {
    ColumnBuilder out(Type::Date);
    if (Parser({.type = Type::Date, .mask = mask}).parse(text, out)) return out.finish().at(0);
  }
  return std::nullopt;
}

struct RetrievedField {
  std::string name, new_name, fallback;
  Type type = Type::None;

  void declare(Declaration& o) {
    o("name", name, "Field", "A field of the lookup step.").injected_as("RETRIEVE_VALUE");
    o("rename", new_name, "New name", "Its name in the result.")
        .names(Role::NewField)
        .injected_as("RETRIEVE_VALUE_NAME");
    o("default", fallback, "Default", "The value for a key that is not found.").injected_as("RETRIEVE_VALUE_DEFAULT");
    o("type", type, "Type", "The default's type.").injected_as("RETRIEVE_DEFAULT_TYPE");
  }

  /// `lookup` is null when that step gave no rows.
  Field field_in(const Schema* lookup) const {
    Field field = lookup != nullptr ? (*lookup)[lookup->index_of(name)]
                                    : new_field(name, type == Type::None ? Type::String : type);
    if (!new_name.empty()) field.name = new_name;
    return field;
  }

  /// Nothing if the text is no value of the field's type.
  std::optional<Value> default_for(const Field& field) const {
    if (field.type == Type::Boolean && (type == Type::Boolean || !fallback.empty()))
      return Value::boolean(ascii::is_yes(fallback));
    if (fallback.empty()) return Value();
    switch (field.type) {
      case Type::String: return Value::text(fallback);
      case Type::Integer: return ascii::integer(fallback).transform([](auto n) { return Value::integer(n); });
      case Type::Number: return parse_java_double(fallback).transform([](double n) { return Value::number(n); });
      case Type::BigNumber:
        return Decimal::parse(fallback).transform([](const Decimal& n) { return Value::big_number(n); });
      case Type::Date:
      case Type::Timestamp:
        return parse_date(fallback, field).transform([&](const Value& date) {
          return Converter({.type = Type::Date}, field.type).convert(date);
        });
      default: return Parser(field).parse(fallback);
    }
  }
};

class StreamLookup : public MapStep {
  /// Brings a key of the main rows to the type of the lookup step's.
  struct KeySource {
    std::size_t index;
    std::optional<CompatiblePrinter> printer;
    std::optional<Converter> converter;
  };

  void declare(Declaration& o) override {
    o("from", from_, "Lookup step", "The step whose rows are looked in.").names(Role::LookupStep);
    o.list("lookup/key", keys_, "Keys", "NULL matches NULL, and the last row with a key wins.");
    o.list("lookup/value", retrieved_, "Fields to retrieve", "What to add to the main rows.");
    o("preserve_memory", preserves_memory_, "Preserve memory", "Makes an empty text differ from NULL, as in Kettle.")
        .injected_as("PRESERVE_MEMORY");
    o("sorted_list", sorted_list_, "Use sorted list", "With that, makes keys compare as a sort before it had them.")
        .injected_as("SORTED_LIST");
    o.ignore("integer_pair", "It only chooses how Kettle stores the rows.");
    o.ignore("input_sorted", "Kettle never uses it.");
  }

  void check() override {
    if (from_.empty()) throw Error("name the lookup step");
  }

  FieldUse needs(const FieldUse& following) const override {
    FieldUse use = following;
    for (const LookupKey& key : keys_) use.add(key.own).add(key.theirs);
    for (const RetrievedField& field : retrieved_) use.add(field.name);
    return use;
  }

  Schema fields(const InputFields& in) override {
    const Schema lookup = in.of(from_);
    return in.main().plus(added_fields(&lookup));
  }

  std::vector<Field> added_fields(const Schema* lookup) const {
    std::vector<Field> fields;
    for (const RetrievedField& field : retrieved_) fields.push_back(field.field_in(lookup));
    return fields;
  }

  Task<> run(Hops& hops) override {
    while (const auto batch = co_await hops.input(from_).next()) {
      if (!table_) open_table(&batch->schema());
      table_->add(batch->select(stored_, stored_indexes_));
    }
    if (!table_) open_table(nullptr);
    table_->seal();
    if (table_->is_in_memory()) co_return co_await MapStep::run(hops);

    while (const auto batch = co_await hops.input().next()) {
      if (out_.empty()) bind(batch->schema());
      Rejects rejects;
      const std::vector<Column> keys = keys_of(*batch, rejects);
      rejects.raise(*batch);
      table_->ask(*batch, keys);
    }
    while (auto batch = table_->next_answer(out_)) co_await hops.send(std::move(*batch));
  }

  void open_table(const Schema* lookup) {
    const bool as_bytes = preserves_memory_ && !sorted_list_, by_order = preserves_memory_ && sorted_list_;
    std::vector<Field> keys;
    if (lookup != nullptr) {
      for (const LookupKey& key : keys_) {
        const Field& field = (*lookup)[stored_indexes_.emplace_back(lookup->index_of(key.theirs))];
        keys.push_back(by_order ? field : with_plain_order(field));
      }
      for (const RetrievedField& field : retrieved_) stored_indexes_.push_back(lookup->index_of(field.name));
      stored_ = lookup->select(stored_indexes_);
    }
    their_keys_ = Schema(std::move(keys));
    added_ = Schema(added_fields(lookup));
    table_.emplace(KeyFields(their_keys_, as_bytes ? Equality::Exact : Equality::Kettle), defaults());
  }

  Batch defaults() const {
    std::vector<Column> columns;
    for (std::size_t i = 0; i < added_.size(); ++i) {
      const std::optional<Value> value = retrieved_[i].default_for(added_[i]);
      if (!value) {
        context().log()(LogLevel::Minimal, "The default {} of field {} is no {}, so it is NULL",
                        shown(retrieved_[i].fallback), added_[i].name, name_of(added_[i].type));
      }
      columns.push_back(Column::repeat(added_[i].type, value.value_or(Value()), 1));
    }
    return {added_, std::move(columns), 1};
  }

  Schema bind(const Schema& in) override {
    if (keys_.empty() && !stored_.empty()) throw Error("name the keys by which to look rows up");
    sources_.clear();
    for (std::size_t i = 0; i < keys_.size(); ++i) {
      KeySource& source = sources_.emplace_back(in.index_of(keys_[i].own));
      const Field& own = in[source.index];
      if (their_keys_.empty() || own.type == their_keys_[i].type) continue;
      if (their_keys_[i].type == Type::String) {
        source.printer.emplace(own);
      } else {
        source.converter.emplace(own, their_keys_[i].type);
      }
    }
    return out_ = in.plus(added_.fields());
  }

  std::vector<Column> keys_of(const Batch& in, Rejects& rejects) const {
    std::vector<Column> keys;
    for (const KeySource& source : sources_) {
      Column& key = keys.emplace_back(in.column(source.index));
      if (source.printer) key = source.printer->print(key);
      if (source.converter) key = source.converter->convert(key, rejects);
    }
    return keys;
  }

  Batch map(const Batch& in, Rejects& rejects) const override {
    return in.plus(out_, table_->find(keys_of(in, rejects), in.rows()));
  }

  std::string from_;
  std::vector<LookupKey> keys_;
  std::vector<RetrievedField> retrieved_;
  bool preserves_memory_ = false, sorted_list_ = false;

  Schema their_keys_, stored_, added_, out_;
  std::vector<std::size_t> stored_indexes_;
  std::optional<LookupTable> table_;
  std::vector<KeySource> sources_;
};

const RegisterStep<StreamLookup> kType({
    .id = "StreamLookup",
    .name = "Stream lookup",
    .category = "Lookup",
    .help = "Adds fields from the row of another step that has the same key.",
});

}  // namespace
}  // namespace samovar
