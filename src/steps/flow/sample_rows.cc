#include <algorithm>

#include "base/ascii.h"
#include "engine/step.h"
#include "value/default_mask.h"

namespace samovar {
namespace {

class SampleRows : public Step {
  struct Range {
    std::int64_t first, last;
  };

  void declare(Declaration& o) override {
    o("linesrange", lines_, "Lines range", "Row numbers and ranges of them, such as 1,5..9.").variables();
    o("linenumfield", number_field_, "Line number field", "A field for each row's number, if one is wanted.")
        .variables()
        .names(Role::NewField);
  }

  Schema numbered(const Schema& in) const {
    return number_field_.empty() ? in : in.plus(new_field(number_field_, Type::Integer, 10, 0));
  }
  Schema fields(const InputFields& in) override { return numbered(in.main()); }

  std::vector<Range> ranges() const {
    std::vector<Range> ranges;
    for (const std::string_view part : ascii::split(lines_, ',')) {
      if (ascii::trimmed(part).empty()) continue;
      const std::size_t dots = part.find("..");
      const auto first = ascii::integer(part.substr(0, dots));
      const auto last = dots == std::string_view::npos ? first : ascii::integer(part.substr(dots + 2));
      if (!first || !last || *first > *last)
        throw Error("{} in the lines range is no number or range, and Kettle would skip it; write 3 or 5..9",
                    shown(part));
      ranges.push_back({*first, *last});
    }
    std::ranges::sort(ranges, {}, &Range::first);
    return ranges;
  }

  Task<> run(Hops& hops) override {
    const std::vector<Range> wanted = ranges();
    auto range = wanted.begin();
    while (range != wanted.end()) {
      const auto batch = co_await hops.input().next_of_any_layout();
      if (!batch) break;
      Rows rows;
      ColumnBuilder numbers(Type::Integer);
      for (Row row = 0; row < batch->rows(); ++row) {
        const auto line = static_cast<std::int64_t>(batch->position(row));
        while (range != wanted.end() && range->last < line) ++range;
        if (range == wanted.end() || line < range->first) continue;
        rows.push_back(row);
        numbers.add_integer(line);
      }
      const Batch sample = batch->take(rows);
      hops.put(number_field_.empty() ? sample : sample.plus(numbered(sample.schema()), numbers.finish()));
    }
  }

  std::string lines_, number_field_;
};

const RegisterStep<SampleRows> kType({
    .id = "SampleRows",
    .name = "Sample rows",
    .category = "Statistics",
    .help = "Keeps the rows with certain numbers.",
});

}  // namespace
}  // namespace samovar
