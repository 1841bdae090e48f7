#include <algorithm>
#include <string>
#include <vector>

#include "steps/group/accumulator.h"
#include "value/collation.h"
#include "value/compare.h"

namespace samovar {
namespace {

// A Cell says how values of some types are read, held, compared and written.

struct IntegerCell {
  using Held = std::int64_t;
  static Held read(const Column& column, std::size_t row) { return column.values<Held>()[row]; }
  static int compare(Held a, Held b, const Field&) { return static_cast<int>(a > b) - static_cast<int>(a < b); }
  static void write(Held value, ColumnBuilder& out) { out.add_integer(value); }
};

struct NumberCell {
  using Held = double;
  static Held read(const Column& column, std::size_t row) { return column.values<Held>()[row]; }
  static int compare(Held a, Held b, const Field& field) {
    if (a < b) return -1;
    return a > b ? 1 : IntegerCell::compare(rank_of(a), rank_of(b), field);
  }
  static void write(Held value, ColumnBuilder& out) { out.add_number(value); }
};

struct TextCell {
  using Held = std::string;
  static std::string_view read(const Column& column, std::size_t row) { return column.text(row); }
  static int compare(std::string_view a, std::string_view b, const Field& field) {
    if (field.collator_strength >= 0) return compare_collated(a, b, field.collator_strength);
    return compare_text(a, b, {.ignore_case = field.ignore_case});
  }
  static void write(const Held& value, ColumnBuilder& out) { out.add_text(value); }
};

struct AnyCell {
  using Held = Value;
  static Held read(const Column& column, std::size_t row) { return column.at(row); }
  static int compare(const Held& a, const Held& b, const Field&) { return samovar::compare(a, b); }
  static void write(const Held& value, ColumnBuilder& out) { out.add(value); }
};

enum class Content : std::uint8_t { Unseen, Null, Empty, Full };

/// Holds each group's first value, and replaces it as the function says.
template <class Cell, Aggregate kFunction>
class Picker final : public Accumulator {
 public:
  explicit Picker(AggregateRule rule) : rule_(std::move(rule)) {}

  void add(const Column& values, std::span<const Row> groups, std::size_t group_count) override {
    contents_.resize(group_count);
    held_.resize(group_count);
    const bool empty_too = empty_is_null(values.type());
    for (std::size_t row = 0; row < groups.size(); ++row) {
      const Row group = groups[row];
      if (kFunction == Aggregate::FirstRow && contents_[group] != Content::Unseen) continue;
      const auto value = Cell::read(values, row);
      Content content = values.is_null(row) ? Content::Null : Content::Full;
      if (empty_too && content == Content::Full && values.text(row).empty()) content = Content::Empty;
      if (contents_[group] != Content::Unseen && !replaces(content, value, group)) continue;
      if constexpr (std::is_same_v<Cell, TextCell>) {
        text_bytes_ += std::max(value.size(), held_[group].capacity()) - held_[group].capacity();
      }
      contents_[group] = content;
      held_[group] = value;
    }
  }

  Column results(std::size_t first, std::size_t count) override {
    ColumnBuilder out(rule_.subject.type, count);
    for (std::size_t group = first; group < first + count; ++group)
      contents_[group] <= Content::Null ? out.add_null() : Cell::write(held_[group], out);
    return out.finish();
  }

  std::size_t memory_bytes() const override {
    return held_.capacity() * (sizeof(typename Cell::Held) + 1) + text_bytes_;
  }

 private:
  bool is_missing(Content content) const {
    return content == Content::Null || (content == Content::Empty && rule_.skips_empty_text);
  }

  int order(Content content, const auto& value, Row group) const {
    const bool full = content == Content::Full, held_full = contents_[group] == Content::Full;
    if (full && held_full) return Cell::compare(value, held_[group], rule_.subject);
    return static_cast<int>(full) - static_cast<int>(held_full);
  }

  bool replaces(Content content, const auto& value, Row group) const {
    switch (kFunction) {
      case Aggregate::Max: return order(content, value, group) > 0;
      case Aggregate::Min:
        if (!rule_.null_is_minimum && (is_missing(content) || is_missing(contents_[group])))
          return !is_missing(content);
        return order(content, value, group) < 0;
      case Aggregate::FirstValue: return contents_[group] == Content::Null && !is_missing(content);
      case Aggregate::LastValue: return !is_missing(content);
      default: return kFunction == Aggregate::LastRow;
    }
  }

  AggregateRule rule_;
  std::vector<Content> contents_;
  std::vector<typename Cell::Held> held_;
  std::size_t text_bytes_ = 0;
};

template <class Cell>
std::unique_ptr<Accumulator> picker_of(const AggregateRule& rule) {
  using enum Aggregate;
  switch (rule.function) {
    case Min: return std::make_unique<Picker<Cell, Min>>(rule);
    case Max: return std::make_unique<Picker<Cell, Max>>(rule);
    case FirstValue: return std::make_unique<Picker<Cell, FirstValue>>(rule);
    case LastValue: return std::make_unique<Picker<Cell, LastValue>>(rule);
    case FirstRow: return std::make_unique<Picker<Cell, FirstRow>>(rule);
    default: return std::make_unique<Picker<Cell, LastRow>>(rule);
  }
}

}  // namespace

std::unique_ptr<Accumulator> make_picker(const AggregateRule& rule) {
  switch (rule.subject.type) {
    case Type::Integer:
    case Type::Date: return picker_of<IntegerCell>(rule);
    case Type::Number: return picker_of<NumberCell>(rule);
    case Type::String: return picker_of<TextCell>(rule);
    default: return picker_of<AnyCell>(rule);
  }
}

}  // namespace samovar
