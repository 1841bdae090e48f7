#include "steps/excel/sheet_filler.h"

#include <algorithm>
#include <cmath>

#include "formats/excel/references.h"
#include "value/calendar.h"
#include "value/convert.h"
#include "value/text.h"

namespace samovar {
namespace {

using excel::Address;
using excel::Cell;

/// Up to here, a cell's double holds every whole number.
constexpr std::int64_t kLargestExactInteger = std::int64_t{1} << 53;

Column texts_of(const Batch& batch, std::size_t index) {
  return Printer(batch.schema()[index]).print(batch.column(index));
}

Column texts_of(const Batch& batch, const std::string& field) {
  return field.empty() ? Column::nulls(Type::String, batch.rows()) : texts_of(batch, batch.schema().index_of(field));
}

excel::LinkKind kind_of_link(std::string_view link) {
  for (const std::string_view scheme : {"http:", "https:", "ftp:", "mailto:"}) {
    if (link.starts_with(scheme)) return excel::LinkKind::Url;
  }
  return link.starts_with('\'') ? excel::LinkKind::Cell : excel::LinkKind::File;
}

std::string iso_text(std::int64_t local) {
  const CivilTime t = civil_time(local);
  return fmt::format("{:04}-{:02}-{:02} {:02}:{:02}:{:02}", t.year, t.month, t.day, t.hour, t.minute, t.second);
}

}  // namespace

std::vector<std::string> SheetColumn::fields() const {
  std::vector names{field, link_field, comment_field, author_field};
  std::erase(names, "");
  return names;
}

/// One column's part of a batch.
struct SheetFiller::Source {
  Source(const Batch& batch, const SheetColumn& column)
      : values(batch.column(column.index)),
        links(texts_of(batch, column.link_field)),
        comments(texts_of(batch, column.comment_field)),
        authors(texts_of(batch, column.author_field)) {
    const Type type = values.type();
    const bool has_cell_type = is_numeric(type) || type == Type::Date || type == Type::Boolean;
    if (column.is_formula || column.as_text || !has_cell_type) values = texts_of(batch, column.index);
  }

  Column values, links, comments, authors;
};

SheetFiller::SheetFiller(excel::Workbook& workbook, excel::Sheet& sheet, Address first,
                         std::span<const SheetColumn> columns, bool keeps_styles)
    : workbook_(workbook), sheet_(sheet), next_(first), keeps_styles_(keeps_styles), spelled_(columns.size()) {
  for (const SheetColumn& column : columns) {
    targets_.push_back({.column = &column,
                        .model = style_of_cell(column.style_cell),
                        .title_model = style_of_cell(column.title_style_cell)});
  }
}

std::optional<excel::StyleId> SheetFiller::style_of_cell(const std::string& reference) {
  if (reference.empty()) return std::nullopt;
  std::string_view rest = reference;
  const auto found = excel::take_reference(rest);
  if (!found || found->last) throw Error("the style cell {} is not one such as B2 or 'My styles'!B2", shown(reference));
  const Address cell{.row = *found->first.row, .column = *found->first.column};
  if (found->sheet.empty()) return sheet_.style_at(cell);
  const auto sheet = workbook_.find_sheet(found->sheet);
  return sheet ? workbook_.sheet(*sheet).style_at(cell) : std::nullopt;
}

void SheetFiller::write_titles() {
  std::vector<excel::StyledCell> cells;
  for (Address place = next_; Target& target : targets_) {
    const SheetColumn& column = *target.column;
    const auto stored = sheet_.style_at(place);
    const auto base = target.title_model.value_or(stored.value_or(sheet_.column_style(place.column)));
    cells.push_back({.cell = text_cell(target, column.title.empty() ? column.field : column.title),
                     .style = stored && keeps_styles_ ? *stored : workbook_.style(base, column.title_style)});
    ++place.column;
  }
  if (!cells.empty()) sheet_.write_row(next_, cells);
  ++next_.row;
}

void SheetFiller::write_rows(const Batch& batch) {
  std::vector<Source> sources;
  for (const Target& target : targets_) sources.emplace_back(batch, *target.column);
  std::vector<excel::StyledCell> cells(targets_.size());
  for (std::size_t row = 0; row < batch.rows(); ++row, ++next_.row) {
    std::uint32_t index = 0;
    try {
      for (; index < targets_.size(); ++index) {
        cells[index] = styled_cell(targets_[index], sources[index], row, {next_.row, next_.column + index});
      }
      if (!cells.empty()) sheet_.write_row(next_, cells);
    } catch (Error& error) {
      if (index < targets_.size()) error.in_field(targets_[index].column->field);
      error.at_row(batch.position(row));
      throw;
    }
  }
}

excel::StyledCell SheetFiller::styled_cell(Target& target, const Source& source, std::size_t row, Address place) {
  const std::string_view link = source.links.text(row), comment = source.comments.text(row);
  if (!link.empty()) sheet_.add_link(place, kind_of_link(link), std::string(link));
  if (!comment.empty()) {
    const bool has_author = !target.column->author_field.empty();
    sheet_.add_comment(place, has_author ? std::string(source.authors.text(row)) : "Kettle PDI", comment);
  }
  return {.cell = cell_of(target, source, row), .style = value_style(target, place, !link.empty())};
}

excel::StyleId SheetFiller::value_style(Target& target, Address place, bool is_link) {
  if (keeps_styles_ || !target.style) {
    const auto stored = sheet_.style_at(place);
    if (stored && keeps_styles_) return *stored;
    if (!target.style) {
      const auto base = target.model.value_or(stored.value_or(sheet_.column_style(place.column)));
      target.style = workbook_.style(base, target.column->style);
    }
  }
  return is_link ? workbook_.style(*target.style, {.as_link = true}) : *target.style;
}

Cell SheetFiller::cell_of(Target& target, const Source& source, std::size_t row) {
  const Column& values = source.values;
  if (values.is_null(row)) return target.column->null_as_text ? Cell::of_text("") : Cell();
  const auto spelled = [&](std::string text) {
    return text_cell(target, spelled_[&target - targets_.data()] = std::move(text));
  };
  double number = 0;
  switch (values.type()) {
    case Type::Boolean: return Cell::of_boolean(values.values<bool>()[row]);
    case Type::Date: {
      const std::int64_t local = zone_.to_local(values.values<std::int64_t>()[row]);
      const auto serial = excel::serial_of(local, workbook_.epoch());
      if (!serial) return spelled(iso_text(local));
      number = *serial;
      break;
    }
    case Type::Integer: {
      const std::int64_t integer = values.values<std::int64_t>()[row];
      if (integer > kLargestExactInteger || integer < -kLargestExactInteger) return spelled(std::to_string(integer));
      number = static_cast<double>(integer);
      break;
    }
    case Type::Number: number = values.values<double>()[row]; break;
    case Type::BigNumber: number = values.decimal(row).to_double(); break;
    default: {
      const std::string_view text = values.text(row);
      if (!target.column->is_formula) return text_cell(target, text);
      const std::string_view formula = text.substr(text.starts_with('=') ? 1 : 0);
      return {.kind = formula.empty() ? Cell::Kind::Empty : Cell::Kind::Formula, .text = formula};
    }
  }
  if (!std::isfinite(number)) return {.kind = Cell::Kind::Error};
  target.largest_number = std::max(target.largest_number, std::abs(number));
  return Cell::of_number(number);
}

Cell SheetFiller::text_cell(Target& target, std::string_view text) {
  if (text.size() > target.longest_text) {
    const std::size_t length = text::length(text);
    if (length > excel::kMaxCellText) {
      throw Error("the text {} has {} characters, and a cell holds {}. Shorten it with Strings cut", shown(text),
                  length, excel::kMaxCellText);
    }
    target.longest_text = std::max(target.longest_text, length);
  }
  return Cell::of_text(text);
}

void SheetFiller::fit_columns() {
  constexpr double kMargin = 2, kNarrowest = 6, kWidest = 255, kPlainPoints = 10;
  for (std::uint32_t index = next_.column; const Target& target : targets_) {
    const SheetColumn& column = *target.column;
    // A number takes its digits, their grouping, and the rest of its format.
    const std::string_view format = column.style.number_format;
    double number_width = 0;
    if (excel::is_date_format(format)) {
      number_width = static_cast<double>(format.size());
    } else if (target.largest_number > 0) {
      const std::string_view positive = format.substr(0, format.find(';'));
      const auto decoration = std::ranges::count_if(positive, [](char c) { return c != '#' && c != ','; });
      number_width = std::log10(target.largest_number + 1) * 4 / 3 + 1 + static_cast<double>(decoration);
    }
    const int points = std::max(column.style.font.value_or(excel::Font()).points,
                                column.title_style.font.value_or(excel::Font()).points);
    const double width = std::max(static_cast<double>(target.longest_text), number_width) * points / kPlainPoints;
    sheet_.widen_column(index++, std::clamp(std::ceil(width) + kMargin, kNarrowest, kWidest));
  }
}

}  // namespace samovar
