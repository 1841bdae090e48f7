#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "base/memory.h"
#include "engine/step.h"
#include "steps/validation/validation.h"

namespace samovar {
namespace {

/// The errors of each row that has any.
using Findings = std::map<Row, std::vector<Error>>;

class DataValidator : public Step {
  void declare(Declaration& o) override {
    o("validate_all", reports_all_, "Report all errors", "Otherwise a row stops at its first.")
        .injected_as("VALIDATE_ALL");
    o("concat_errors", joins_errors_, "Output one row", "Joins a row's errors, instead of repeating the row for each.")
        .injected_as("CONCATENATE_ERRORS");
    o("concat_separator", separator_, "Separator", "Between the joined messages, fields and codes.")
        .injected_as("CONCATENATION_SEPARATOR");
    o.list("validator_field", validations_, "Validations",
           "Rows that break one go down the error hop, or fail the run.");
  }

  void start() override {
    for (Validation& validation : validations_) validation.start();
  }

  Task<> run(Hops& hops) override {
    std::set<std::string> sources;
    for (const Validation& validation : validations_) {
      if (validation.is_sourced()) sources.insert(validation.source_step());
    }
    for (const std::string& source : sources) {
      std::vector<Batch> batches;
      while (auto batch = co_await hops.input(source).next()) {
        memory_.grow(batch->memory_bytes());
        batches.push_back(*std::move(batch));
      }
      take_allowed_values(source, batches);
    }

    co_await validate(hops.input(), hops);
    // Spoon keeps the source's name while the option is off. Rows from that step are then rows to validate, and
    // every copy has been given all of them.
    if (context().copy() > 0) co_return;
    for (const std::string& step : hops.sources()) {
      const auto is_step = [&](const std::string& name) { return same_name(name, step); };
      if (std::ranges::none_of(sources, is_step) &&
          std::ranges::any_of(validations_, is_step, &Validation::source_step))
        co_await validate(hops.input(step), hops);
    }
  }

  Task<> validate(Input input, Hops& hops) {
    std::optional<Schema> bound;
    while (auto batch = co_await input.next_of_any_layout()) {
      if (bound != batch->schema()) {
        co_await hops.settled();
        bind(bound.emplace(batch->schema()));
      }
      hops.parallel([this, in = *batch] { return examine(in); },
                    [this, in = *batch, hops = &hops](const Findings& findings) { report(in, findings, *hops); });
    }
  }

  void take_allowed_values(const std::string& source, std::span<const Batch> batches) {
    const Batch all = batches.empty() ? Batch() : Batch::concat(batches);
    for (Validation& validation : validations_) {
      if (!validation.is_sourced() || validation.source_step() != source) continue;
      if (all.empty()) {
        validation.allow({}, {});
      } else {
        const std::size_t index = all.schema().index_of(validation.source_field());
        validation.allow(all.schema()[index], all.column(index));
      }
    }
  }

  void bind(const Schema& in) {
    rules_.clear();
    for (const Validation& validation : validations_)
      std::ranges::move(validation.bind(in), std::back_inserter(rules_));
  }

  Findings examine(const Batch& in) const {
    Findings findings;
    const auto note = [&](Row row, const Rule& rule, const std::string& message) {
      std::vector<Error>& errors = findings[row];
      if (reports_all_ || errors.empty()) errors.push_back(Error(message).in_field(rule.field).with_code(rule.code));
    };
    for (const Rule& rule : rules_) {
      Rejects rejects;
      const Rows broken = expr::decide(rule.broken, in, rejects).yes;
      for (const auto& [row, error] : rejects) note(row, rule, error.message());
      if (broken.empty()) continue;
      const Column texts = expr::broadcast(rule.text.evaluate(expr::Frame(in, rejects).subset(broken)), broken.size());
      for (std::size_t i = 0; i < broken.size(); ++i) {
        const std::string value = texts.is_null(i) ? "NULL" : shown(texts.text(i));
        note(broken[i], rule,
             rule.description.empty() ? fmt::format("{} in {} {}", value, rule.field, rule.complaint)
                                      : rule.description);
      }
    }
    return findings;
  }

  Error joined(const std::vector<Error>& errors) const {
    const auto all = [&](const std::string& (Error::*part)() const) {
      return fmt::to_string(fmt::join(errors | std::views::transform(part), separator_));
    };
    return Error(all(&Error::message)).in_field(all(&Error::field)).with_code(all(&Error::code));
  }

  void report(const Batch& in, const Findings& findings, Hops& hops) const {
    if (findings.empty()) return hops.put(in);
    const bool repeats_rows = reports_all_ && !joins_errors_ && hops.handles_errors();
    Rejects rejects, repeats;
    Rows repeated;
    std::vector<std::int64_t> counts;
    for (const auto& [row, errors] : findings) {
      rejects.add(row, joins_errors_ && hops.handles_errors() ? joined(errors) : errors.front());
      counts.push_back(std::ssize(errors));
      for (const Error& error : repeats_rows ? std::span(errors) : std::span<const Error>()) {
        repeats.add(repeated.size(), error);
        repeated.push_back(row);
      }
    }
    if (repeats_rows) {
      Batch copies = in.take(repeated);
      // So that a limit on the share of errors sees how many rows have been read.
      copies.set_rows_before(in.position(repeated.back()) -
                             std::min<std::uint64_t>(repeated.size(), in.position(repeated.back())));
      hops.reject(copies, repeats);
    } else {
      hops.reject(in, rejects, counts);
    }
    hops.put(in.take(rejects.others(in.rows())));
  }

  bool reports_all_ = false, joins_errors_ = false;
  std::string separator_;
  std::vector<Validation> validations_;

  std::vector<Rule> rules_;
  Reservation memory_;
};

const RegisterStep<DataValidator> kType({
    .id = "Validator",
    .name = "Data validator",
    .category = "Validation",
    .help = "Passes on the rows whose fields meet rules on nulls, length, range, pattern and allowed values.",
});

}  // namespace
}  // namespace samovar
