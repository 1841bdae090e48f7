#include "model/transformation.h"

#include <algorithm>

#include "base/ascii.h"
#include "base/error.h"
#include "model/xml.h"
#include "value/field.h"

namespace samovar {
namespace {

StepDefinition read_step(pugi::xml_node element) {
  StepDefinition step{
      .name = xml::text(element, "name"),
      .type = xml::text(element, "type"),
      .copies = xml::text(element, "copies"),
      .partitioning = xml::text(element, "partitioning/method"),
      .distributes = xml::text(element, "distribute").empty() || xml::flag(element, "distribute"),
      .drawn = xml::flag(element, "GUI/draw"),
      .element = element,
  };
  if (ascii::equal_ignoring_case(step.partitioning, "none")) step.partitioning.clear();
  return step;
}

ErrorHandling read_error_handling(pugi::xml_node element) {
  return {
      .target = xml::text(element, "target_step"),
      .count_field = xml::text(element, "nr_valuename"),
      .description_field = xml::text(element, "descriptions_valuename"),
      .fields_field = xml::text(element, "fields_valuename"),
      .code_field = xml::text(element, "codes_valuename"),
      .max_errors = xml::text(element, "max_errors"),
      .max_percent = xml::text(element, "max_pct_errors"),
      .min_rows_for_percent = xml::text(element, "min_pct_rows"),
  };
}

}  // namespace

std::shared_ptr<const Transformation> Transformation::load(const std::filesystem::path& file) {
  const auto document = xml::load(file);
  return read(document, document->document_element(), std::filesystem::absolute(file).lexically_normal());
}

std::shared_ptr<const Transformation> Transformation::read(std::shared_ptr<const pugi::xml_document> owner,
                                                           pugi::xml_node root, std::filesystem::path file) {
  auto result = std::make_shared<Transformation>();
  result->file = std::move(file);
  if (!ascii::equal_ignoring_case(root.name(), "transformation")) {
    throw Error("this is not a transformation: it starts with <{}>", root.name()).in_file(result->title());
  }
  result->read_common(std::move(owner), root, xml::child(root, "info"));
  for (const pugi::xml_node element : xml::children(root, "step")) {
    StepDefinition step = read_step(element);
    // Of two steps with one name, Kettle keeps the later.
    const auto same = result->find_step(step.name);
    (same ? result->steps[*same] : result->steps.emplace_back()) = std::move(step);
  }
  for (const pugi::xml_node element : xml::children(root, "step_error_handling/error")) {
    const auto source = result->find_step(xml::text(element, "source_step"));
    if (source && xml::flag(element, "is_enabled") && result->find_step(xml::text(element, "target_step"))) {
      result->steps[*source].errors = read_error_handling(element);
    }
  }
  for (const pugi::xml_node element : xml::children(root, "order/hop")) {
    const auto from = result->find_step(xml::text(element, "from")), to = result->find_step(xml::text(element, "to"));
    if (!from || !to) continue;  // Spoon leaves such hops behind, and Kettle drops them.
    result->steps[*from].on_a_hop = result->steps[*to].on_a_hop = true;
    const HopDefinition hop{*from, *to};
    if (xml::flag(element, "enabled", true) && !std::ranges::contains(result->hops, hop)) result->hops.push_back(hop);
  }
  return result;
}

std::optional<std::size_t> Transformation::find_step(std::string_view step) const {
  const auto found =
      std::ranges::find_if(steps, [&](const StepDefinition& candidate) { return same_name(candidate.name, step); });
  return found == steps.end() ? std::nullopt : std::optional<std::size_t>(found - steps.begin());
}

}  // namespace samovar
