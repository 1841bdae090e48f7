#include "engine/step.h"
#include "steps/constant_value.h"
#include "steps/field_format.h"
#include "value/convert.h"
#include "value/text.h"

namespace samovar {
namespace {

struct GridField {
  Field field;
  bool empty_string = false;
  std::string null_if;

  void declare(Declaration& o) {
    o("name", field.name, "Name", "The field.").names(Role::NewField);
    declare_format(o, field, kFormatTagsWithoutTrim);
    o("set_empty_string", empty_string, "Set empty string", "Gives an empty String whatever the cells hold.");
    o("field_null_if", null_if, "Null if", "A text that means no value, in any case.");
  }

  bool is_blank(std::string_view cell, bool keeps_spaces) const {
    if (null_if.empty()) return !keeps_spaces && text::trimmed(cell).empty();
    return text::equal_ignoring_case(cell.substr(0, cell.find_last_not_of(' ') + 1), null_if);
  }
};

class DataGrid : public Step {
  using Line = std::vector<std::string>;

  void declare(Declaration& o) override {
    o.list("fields/field", columns_, "Meta", "The fields.");
    const auto declare_cell = [](Declaration& o, std::string& cell) { o(".", cell, "Value", "Empty is NULL."); };
    const auto declare_line = [=](Declaration& o, Line& line) {
      o.list("item", line, declare_cell, "Cells", "One for each field.");
    };
    o.list("data/line", lines_, declare_line, "Data", "The rows.");
  }

  Schema fields(const InputFields&) override { return schema(); }

  Schema schema() const {
    std::vector<Field> fields;
    for (const GridField& column : columns_) {
      if (column.field.name.empty()) continue;
      Field& field = fields.emplace_back(column.field);
      if (field.type == Type::None) field.type = Type::String;
      field.origin = context().name();
    }
    return Schema().plus(fields);
  }

  Task<> run(Hops& hops) override {
    const Schema out = schema();
    std::vector<Column> columns;
    Rejects rejects;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      if (!columns_[i].field.name.empty()) columns.push_back(read_column(i, out[columns.size()], rejects));
    }
    const Batch all(out, std::move(columns), lines_.size());
    rejects.raise(all);
    for (std::size_t first = 0; first < all.rows(); first += batch_rows())
      co_await hops.send(all.slice(first, std::min(batch_rows(), all.rows() - first)));
  }

  Column read_column(std::size_t index, const Field& field, Rejects& rejects) const {
    const GridField& column = columns_[index];
    const Parser parser(field);
    const bool keeps_null = context().variables().is_on("KETTLE_DO_NOT_NORMALIZE_NULL_STRING_TO_EMPTY");
    const bool keeps_spaces = context().variables().is_on("KETTLE_DO_NOT_NORMALIZE_SPACES_ONLY_STRING_TO_EMPTY");
    ColumnBuilder out(field.type, lines_.size());
    for (const Line& line : lines_) {
      const std::string_view cell = index < line.size() ? std::string_view(line[index]) : "";
      if (column.empty_string || (!cell.empty() && column.is_blank(cell, keeps_spaces))) {
        out.add(empty_value(field.type));
      } else if (cell.empty() && keeps_null) {
        out.add_null();
      } else if (!parser.parse(cell, out)) {
        rejects.add(out.size(), parser.explain(cell));
        out.add_null();
      }
    }
    return out.finish();
  }

  std::vector<GridField> columns_;
  std::vector<Line> lines_;
};

const RegisterStep<DataGrid> kType({
    .id = "DataGrid",
    .name = "Data grid",
    .category = "Input",
    .help = "Gives rows that are typed into the step.",
});

}  // namespace
}  // namespace samovar
