#include "engine/error_hop.h"

#include <algorithm>

#include "base/ascii.h"
#include "value/default_mask.h"

namespace samovar {
namespace {

/// Zero stands for no limit.
std::uint64_t read_limit(const std::string& setting, const Variables& variables) {
  const std::string text = variables.substitute(setting);
  if (ascii::trimmed(text).empty()) return 0;
  const auto limit = ascii::integer(text);
  if (!limit) throw Error("the error handling limit {} is not a whole number", shown(text));
  return static_cast<std::uint64_t>(std::max<std::int64_t>(*limit, 0));
}

void add_text_or_null(ColumnBuilder& column, const std::string& text) {
  text.empty() ? column.add_null() : column.add_text(text);
}

}  // namespace

ErrorHop::ErrorHop(const ErrorHandling& settings, const Variables& variables)
    : max_errors_(read_limit(settings.max_errors, variables)),
      max_percent_(read_limit(settings.max_percent, variables)),
      min_rows_for_percent_(read_limit(settings.min_rows_for_percent, variables)) {
  const auto add = [&](Detail detail, const std::string& name, Type type, int length) {
    Field field = new_field(variables.substitute(name), type, length);
    if (field.name.empty()) return;
    added_.push_back(std::move(field));
    details_.push_back(detail);
  };
  add(Detail::Count, settings.count_field, Type::Integer, 3);
  add(Detail::Description, settings.description_field, Type::String, -1);
  add(Detail::Fields, settings.fields_field, Type::String, -1);
  add(Detail::Code, settings.code_field, Type::String, -1);
}

ErrorHop::Outcome ErrorHop::take(const Batch& batch, const Rejects& rejects, std::span<const std::int64_t> counts,
                                 std::uint64_t rows_seen) {
  Outcome outcome;
  Rows rows;
  BatchBuilder details{Schema(added_)};
  for (const auto& [row, error] : rejects) {
    for (std::size_t i = 0; i < details_.size(); ++i) {
      switch (details_[i]) {
        case Detail::Count: details[i].add_integer(counts.empty() ? 1 : counts[rows.size()]); break;
        case Detail::Description: add_text_or_null(details[i], error.message()); break;
        case Detail::Fields: add_text_or_null(details[i], error.field()); break;
        case Detail::Code: add_text_or_null(details[i], error.code()); break;
      }
    }
    details.end_row();
    rows.push_back(row);
    ++rejected_;
    outcome.too_many = check_limits(std::max(batch.position(row), rows_seen + rows.size()), error);
    if (outcome.too_many) break;
  }
  outcome.rows = batch.take(rows).plus(fields(batch.schema()), details.finish().columns());
  return outcome;
}

std::optional<Error> ErrorHop::check_limits(std::uint64_t rows_read, const Error& last) const {
  std::string excess;
  if (max_errors_ > 0 && rejected_ > max_errors_) {
    excess = fmt::format("{} rows were rejected, and the error handling allows {}", rejected_, max_errors_);
  } else if (max_percent_ > 0 && rows_read >= min_rows_for_percent_ && 100 * rejected_ > max_percent_ * rows_read) {
    excess = fmt::format("{} of {} rows were rejected, and the error handling allows {}%", rejected_, rows_read,
                         max_percent_);
  } else {
    return std::nullopt;
  }
  return Error("{}. The last: {}", excess, last.message()).at_row(rows_read).in_field(last.field());
}

}  // namespace samovar
