#include "model/job.h"

#include <algorithm>

#include "base/ascii.h"
#include "base/error.h"
#include "model/xml.h"
#include "value/field.h"

namespace samovar {
namespace {

int copy_number(pugi::xml_node node, std::string_view tag) {
  return static_cast<int>(ascii::integer(xml::text(node, tag)).value_or(0));
}

void read_entries(Job& job) {
  for (const pugi::xml_node element : xml::children(job.element, "entries/entry")) {
    EntryDefinition entry{.name = xml::text(element, "name"),
                          .type = xml::text(element, "type"),
                          .copy = copy_number(element, "nr"),
                          .parallel = xml::flag(element, "parallel"),
                          .element = element};
    if (const auto first = job.find_entry(entry.name); first && entry.copy > 0) {
      entry.type = job.entries[*first].type;
      entry.element = job.entries[*first].element;
    }
    // Of two entries with one name and number, Kettle keeps the later.
    if (const auto same = job.find_entry(entry.name, entry.copy)) job.entries.erase(job.entries.begin() + *same);
    job.entries.push_back(std::move(entry));
  }
}

void read_hops(Job& job) {
  for (const pugi::xml_node element : xml::children(job.element, "hops/hop")) {
    if (!xml::text(element, "enabled").empty() && !xml::flag(element, "enabled")) continue;
    const auto from = job.find_entry(xml::text(element, "from"), copy_number(element, "from_nr"));
    if (!from) continue;
    const std::string target = xml::text(element, "to");
    const auto to = job.find_entry(target, copy_number(element, "to_nr"));
    if (!to) {
      throw Error("a hop leads to {}, which is not an entry of the job", shown(target))
          .in_entry(job.entries[*from].name)
          .in_file(job.title());
    }
    std::vector<JobHop>& hops = job.entries[*from].hops;
    // Kettle follows a repeated hop each time, on the first one's condition.
    if (const auto first = std::ranges::find(hops, *to, &JobHop::to); first != hops.end()) {
      hops.push_back(JobHop(*first));
    } else if (xml::flag(element, "unconditional")) {
      hops.push_back({*to, JobHop::When::Always});
    } else {
      const bool on_success = xml::text(element, "evaluation").empty() || xml::flag(element, "evaluation");
      hops.push_back({*to, on_success ? JobHop::When::Success : JobHop::When::Failure});
    }
  }
}

}  // namespace

std::shared_ptr<const Job> Job::load(const std::filesystem::path& file) {
  const auto document = xml::load(file);
  return read(document, document->document_element(), std::filesystem::absolute(file).lexically_normal());
}

std::shared_ptr<const Job> Job::read(std::shared_ptr<const pugi::xml_document> owner, pugi::xml_node root,
                                     std::filesystem::path file) {
  auto job = std::make_shared<Job>();
  job->file = std::move(file);
  if (!ascii::equal_ignoring_case(root.name(), "job")) {
    throw Error("this is not a job: it holds <{}>, not <job>", root.name()).in_file(job->title());
  }
  job->read_common(std::move(owner), root, root);
  job->passes_batch_id = xml::flag(root, "pass_batchid");
  read_entries(*job);
  read_hops(*job);

  const auto start = std::ranges::find_if(job->entries, [](const EntryDefinition& entry) {
    return ascii::equal_ignoring_case(entry.type, "SPECIAL") && xml::flag(entry.element, "start");
  });
  if (start != job->entries.end()) {
    job->start = start - job->entries.begin();
    job->repeats = xml::flag(start->element, "repeat");
  }
  return job;
}

std::optional<std::size_t> Job::find_entry(std::string_view entry, int copy) const {
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (entries[i].copy == copy && same_name(entries[i].name, entry)) return i;
  }
  return std::nullopt;
}

std::vector<std::size_t> Job::reachable_entries() const {
  if (!start) return {};
  std::vector<std::size_t> reached{*start};
  std::vector<bool> seen(entries.size());
  seen[*start] = true;
  for (std::size_t i = 0; i < reached.size(); ++i) {
    for (const JobHop& hop : entries[reached[i]].hops) {
      if (!seen[hop.to]) reached.push_back(hop.to);
      seen[hop.to] = true;
    }
  }
  return reached;
}

}  // namespace samovar
