#include "cli/run_report.h"

#include <algorithm>

#include <fmt/ranges.h>

#include "cli/text_table.h"

namespace samovar {
namespace {

using Seconds = std::chrono::duration<double>;

std::string grouped(std::uint64_t count) { return fmt::format("{}", fmt::group_digits(count)); }

std::string as_time(Seconds time) {
  const auto whole = static_cast<std::int64_t>(time.count());
  if (whole >= 60) return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
  return whole >= 1 ? fmt::format("{:.2f} s", time.count()) : fmt::format("{:.1f} ms", time.count() * 1000);
}

std::uint64_t rows_of(const StepProgress& step) {
  return std::max({step.lines.read, step.lines.input, step.lines.read == 0 ? step.lines.written : 0});
}

std::string remarks_on(const StepProgress& step) {
  std::vector<std::string> remarks;
  for (const auto& [label, rows] : step.tallies) remarks.push_back(fmt::format("{} {}", grouped(rows), label));
  const auto add = [&](std::uint64_t rows, std::string_view label) {
    if (rows > 0) remarks.push_back(fmt::format("{} {}", grouped(rows), label));
  };
  if (step.tallies.empty()) {
    add(step.lines.output, "written");
    add(step.lines.updated, "updated");
    add(step.lines.deleted, "deleted");
  }
  add(step.lines.rejected, "rejected");
  if (step.failed) remarks.emplace_back("FAILED");
  return fmt::format("{}", fmt::join(remarks, ", "));
}

std::string remarks_on(const RunSummary& run) {
  // An entry that tests something is false in the ordinary course of a job.
  const std::string_view failed = run.kind == RunSummary::Kind::Entry ? "false" : "FAILED";
  if (run.runs > 1) {
    return fmt::format("{} runs{}", grouped(run.runs),
                       run.failures > 0 ? fmt::format(", {} {}", grouped(run.failures), failed) : "");
  }
  return std::string(run.running ? "running" : run.failures > 0 ? failed : "");
}

void add_rows(TextTable& table, const RunSummary& run, std::size_t depth, bool only_running) {
  const std::string indent(2 * depth, ' ');
  // An entry that only runs a file shares that file's line.
  const bool is_wrapper = run.kind == RunSummary::Kind::Entry && run.children.size() == 1;
  const RunSummary& inner = is_wrapper ? run.children.front() : run;
  table.add({indent + run.name + (is_wrapper ? fmt::format(" ({})", inner.name) : ""), "", "", as_time(run.elapsed), "",
             remarks_on(inner)});
  if (only_running && !run.running) return;
  for (const StepProgress& step : inner.steps) {
    const double seconds = Seconds(step.busy).count();
    const bool has_rate = rows_of(step) > 0 && seconds > 0;
    table.add({indent + "  " + step.name, grouped(std::max(step.lines.read, step.lines.input)),
               grouped(step.lines.written), as_time(step.busy),
               has_rate ? grouped(static_cast<std::uint64_t>(static_cast<double>(rows_of(step)) / seconds)) : "",
               remarks_on(step)});
  }
  for (const RunSummary& child : inner.children) add_rows(table, child, depth + 1, only_running);
}

}  // namespace

std::vector<std::string> as_table(std::span<const RunSummary> runs, bool only_running) {
  using enum TextTable::Align;
  TextTable table({Left, Right, Right, Right, Right, Left});
  table.add({"", "rows in", "rows out", "time", "rows/s"});
  for (const RunSummary& run : runs) add_rows(table, run, 0, only_running);
  return table.lines();
}

std::vector<std::string> as_progress_lines(std::span<const RunSummary> runs) {
  std::vector<std::string> lines;
  for (const RunSummary& run : runs) {
    if (!run.running) continue;
    std::vector<std::string> counts;
    for (const StepProgress& step : run.steps) {
      if (!step.finished) counts.push_back(fmt::format("{} {}", step.name, grouped(rows_of(step))));
    }
    if (run.kind == RunSummary::Kind::Transformation)
      lines.push_back(fmt::format("{} after {}: {}", run.name, as_time(run.elapsed), fmt::join(counts, "; ")));
    for (std::string& line : as_progress_lines(run.children)) lines.push_back(std::move(line));
  }
  return lines;
}

}  // namespace samovar
