#include <algorithm>

#include "engine/map_step.h"
#include "value/convert.h"
#include "value/text.h"

namespace samovar {
namespace {

struct NormalisedField {
  std::string name, kind, target;

  void declare(Declaration& o) {
    o("name", name, "Field", "A field to turn into a row.").names(Role::Field).injected_as("NAME");
    o("value", kind, "Type", "What the type field says in that row.").injected_as("VALUE");
    o("norm", target, "New field", "The field that gets its value.").names(Role::NewField).injected_as("NORMALISED");
  }
};

/// The place of `text` in `texts`, to which it is added if it is new.
std::size_t number_in(std::vector<std::string>& texts, const std::string& text) {
  const auto place = static_cast<std::size_t>(std::ranges::find(texts, text) - texts.begin());
  if (place == texts.size()) texts.push_back(text);
  return place;
}

class Normaliser : public StatelessStep {
  struct Source {
    std::size_t index, target, kind;
    std::optional<Converter> converter;
  };

  void declare(Declaration& o) override {
    o("typefield", type_field_, "Type field", "The field that says which fields a row came from.")
        .names(Role::NewField);
    o.list("fields/field", fields_, "Fields", "Those with the same type go in the same row.");
  }

  FieldUse needs(const FieldUse& following) const override {
    FieldUse use = following;
    for (const NormalisedField& field : fields_) use.add(field.name);
    return use;
  }

  Schema bind(const Schema& in) override {
    std::vector<std::string> kinds, targets;
    std::vector<Field> added{{.name = type_field_, .type = Type::String, .length = 0}};
    std::vector<bool> dropped(in.size());
    sources_.clear();
    for (const NormalisedField& field : fields_) {
      Source source{in.index_of(field.name), number_in(targets, field.target), number_in(kinds, field.kind)};
      const auto same_cell = [&](const Source& other) {
        return other.target == source.target && other.kind == source.kind;
      };
      if (std::ranges::any_of(sources_, same_cell)) {
        throw Error("another field of type {} already fills the new field {}", shown(field.kind), shown(field.target))
            .in_field(field.name);
      }
      if (source.target + 1 == added.size()) added.emplace_back(in[source.index]).name = field.target;
      if (const Type type = added[source.target + 1].type; type != in[source.index].type)
        source.converter.emplace(in[source.index], type);
      added[0].length = std::max(added[0].length, static_cast<int>(text::length(field.kind)));
      dropped[source.index] = true;
      sources_.push_back(std::move(source));
    }

    ColumnBuilder names(Type::String);
    for (const std::string& kind : kinds) names.add_text(kind);
    kinds_ = names.finish();
    kept_.clear();
    for (std::size_t i = 0; i < in.size(); ++i) {
      if (!dropped[i]) kept_.push_back(i);
    }
    // Kettle names the new fields while the old ones are still there.
    return out_ = in.select(kept_).plus(in.plus(added).fields().subspan(in.size()));
  }

  /// For each new field, its column for each type.
  std::vector<std::vector<Column>> cells(const Batch& in, Rejects& rejects) const {
    std::vector<std::vector<Column>> cells;
    for (const Field& field : out_.fields().subspan(kept_.size() + 1))
      cells.emplace_back(kinds_.size(), Column::nulls(field.type, in.rows()));
    for (const Source& source : sources_) {
      cells[source.target][source.kind] =
          source.converter ? source.converter->convert(in.column(source.index), rejects) : in.columns()[source.index];
    }
    return cells;
  }

  std::vector<Routed> route(const Batch& in, Rejects& rejects) const override {
    const std::vector<std::vector<Column>> values = cells(in, rejects);
    const Rows good = rejects.others(in.rows());
    std::vector<Routed> out;
    for (std::size_t next = 0; next < good.size() && kinds_.size() > 0;) {
      Rows rows, kinds;
      std::vector<Column::Pick> picks;
      for (; next < good.size() && rows.size() < batch_rows(); ++next) {
        for (Row kind = 0; kind < kinds_.size(); ++kind) {
          rows.push_back(good[next]);
          kinds.push_back(kind);
          picks.push_back({kind, good[next]});
        }
      }
      std::vector<Column> columns;
      for (const std::size_t index : kept_) columns.push_back(in.columns()[index].take(rows));
      columns.push_back(kinds_.take(kinds));
      for (const std::vector<Column>& parts : values) columns.push_back(Column::gather(parts, picks));
      out.push_back({.batch = {out_, std::move(columns), rows.size()}});
    }
    return out;
  }

  std::string type_field_;
  std::vector<NormalisedField> fields_;

  Schema out_;
  std::vector<std::size_t> kept_;
  std::vector<Source> sources_;
  Column kinds_;
};

const RegisterStep<Normaliser> kType({
    .id = "Normaliser",
    .name = "Row normaliser",
    .category = "Transform",
    .help = "Turns fields into rows.",
});

}  // namespace
}  // namespace samovar
