#include "steps/join/merging_step.h"

#include <algorithm>
#include <memory>
#include <ranges>

#include "steps/group/repeated_keys.h"
#include "steps/sort/sorter.h"
#include "value/compare.h"
#include "value/convert.h"
#include "value/sort_key.h"

namespace samovar {
namespace {

/// An input while it is being opened.
struct Side {
  Input input;
  std::optional<Batch> first;
  Schema schema;
  MergeInput::SortKeys sort_keys;
  std::shared_ptr<Spool> rows = std::make_shared<Spool>();

  MergeInput streamed() const {
    return {schema, sort_keys, [first = first]() mutable { return std::exchange(first, std::nullopt); }, input};
  }
  MergeInput replayed() const {
    const auto next = [rows = rows, index = std::size_t{0}]() mutable {
      return index < rows->size() ? std::optional(rows->at(index++)) : std::nullopt;
    };
    return {schema, sort_keys, next};
  }
  MergeInput sorted() const {
    const auto sorter = std::make_shared<Sorter>();
    while (const auto batch = rows->pop()) sorter->add(*batch, sort_keys(*batch));
    return {schema, sort_keys, [sorter] { return sorter->next(); }};
  }
};

/// The fields as which all keys compare: the first input's, as in Kettle.
Schema compared_fields(std::span<const Schema> keys) {
  std::vector<Field> fields = keys.front().to_vector();
  for (const Schema& other : keys) {
    for (std::size_t i = 0; i < fields.size(); ++i) fields[i].type = comparison_type(fields[i].type, other[i].type);
  }
  return Schema(std::move(fields));
}

MergeInput::SortKeys sort_keys_as(const Schema& compared, const KeyFields& own) {
  std::vector<std::optional<Converter>> converters(compared.size());
  for (std::size_t i = 0; i < compared.size(); ++i) {
    if (own.fields()[i].type != compared[i].type) converters[i].emplace(own.fields()[i], compared[i].type);
  }
  return [own, converters, order = KeyFields(compared)](const Batch& batch) {
    std::vector<Column> columns = own.columns(batch);
    Rejects rejects;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (converters[i]) columns[i] = converters[i]->convert(columns[i], rejects);
    }
    rejects.raise(batch);
    return order.sort_keys(columns, batch.rows());
  };
}

/// Reads the input to its end, and says whether its keys ascend.
Task<bool> store(Side& side) {
  bool ascending = true;
  std::string last;
  for (MergeInput input = side.streamed(); co_await input.fill(); set_aside(*side.rows, input.batch())) {
    std::string_view before = last;
    for (; input.has_row(); input.skip(1)) ascending &= std::exchange(before, input.key()) <= input.key();
    last = std::string(before);
  }
  co_return ascending;
}

/// Whether the walk that Kettle makes through these inputs would meet some key twice, and so go wrong.
Task<bool> walk_repeats_a_key(std::vector<MergeInput> inputs) {
  RepeatedKeys seen;
  BatchBuilder met(Schema({{.name = "key", .type = Type::Binary}}));
  std::optional<std::string> last;
  while (true) {
    MergeInput* next = nullptr;
    for (MergeInput& input : inputs) {
      if (input.needs_batch()) co_await input.fill();
      if (!input.has_row()) continue;
      if (next == nullptr || input.key() == last || (next->key() != last && input.key() < next->key())) next = &input;
    }
    if (next == nullptr) co_return seen.add(met.finish()) || seen.finish();
    if (next->key() != last) {
      met[0].add_text(last.emplace(next->key()));
      met.end_row();
      if (met.full() && seen.add(met.finish())) co_return true;
    }
    next->skip(1);
  }
}

}  // namespace

bool MergingStep::follows_sort(std::string_view step, const std::vector<std::string>& fields, bool) {
  sorts_.push_back({std::string(step), fields});
  return false;
}

bool MergingStep::comes_sorted(const Source& source, const Schema& schema, const Schema& compared) const {
  const auto sort = std::ranges::find(sorts_, source.step, &Source::step);
  if (sort == sorts_.end() || sort->keys.size() < source.keys.size()) return false;
  const auto order_of = [](const Field& field) {
    return std::tuple(field.type, field.descending, field.ignore_case, field.collator_strength);
  };
  return std::ranges::all_of(std::views::iota(0UZ, source.keys.size()), [&](std::size_t i) {
    return same_name(sort->keys[i], source.keys[i]) &&
           order_of(schema[schema.index_of(source.keys[i])]) == order_of(compared[i]);
  });
}

Task<std::vector<MergeInput>> MergingStep::open(Hops& hops, std::vector<Source> sources) {
  std::vector<Side> sides;
  std::vector<Schema> keys;
  for (const Source& source : sources) {
    Side& side = sides.emplace_back(hops.input(source.step));
    side.first = co_await side.input.next();
    if (side.first || source.needs_fields) side.schema = side.input.schema();
    if (side.first) keys.push_back(KeyFields(side.schema, source.keys).fields());
  }
  const Schema compared = keys.empty() ? Schema() : compared_fields(keys);
  bool vouched_for = true;
  for (auto [side, source] : std::views::zip(sides, sources)) {
    if (!side.first) continue;
    side.sort_keys = sort_keys_as(compared, KeyFields(side.schema, source.keys));
    vouched_for &= comes_sorted(source, side.schema, compared);
  }

  const auto all = [&](MergeInput (Side::*as)() const) {
    std::vector<MergeInput> inputs;
    for (const Side& side : sides) inputs.push_back((side.*as)());
    return inputs;
  };
  if (vouched_for || keys.size() < 2) co_return all(&Side::streamed);
  bool ascending = true;
  for (Side& side : sides) ascending &= co_await store(side);
  if (ascending) co_return all(&Side::replayed);
  const bool repeats = co_await walk_repeats_a_key(all(&Side::replayed));
  if (repeats) context().log()(LogLevel::Detailed, "The inputs are not in the order of their keys, so they are sorted");
  co_return all(repeats ? &Side::sorted : &Side::replayed);
}

}  // namespace samovar
